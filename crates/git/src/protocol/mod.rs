//! Git's fetch protocol, versions 0 and 2, as functions of bytes. Nothing here does I/O.

mod advertisement;
mod fetch;
mod packet;
mod refs;

pub(crate) use advertisement::Advertisement;
pub(crate) use fetch::{extract_pack, fetch_request, requested_depth};
pub(crate) use packet::{Packet, Packets, not_our_ref};
pub use refs::Ref;
pub(crate) use refs::{ls_refs_request, matching, parse_ls_refs};
