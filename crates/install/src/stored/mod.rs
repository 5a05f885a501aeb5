//! The files that we keep. Each format version has wire types of its own, apart from the model, so
//! that the model can change while the files of every release stay readable.

pub(crate) mod history;
pub(crate) mod keys;
pub(crate) mod lock;
pub(crate) mod read;
mod recent;
mod record;
