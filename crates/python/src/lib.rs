//! `skillfetch._native`: the library's operations, for the Python package beside this folder.
//!
//! Results cross as the JSON that the library already defines, and the package makes classes of it.
//! No thread of ours ever enters Python: an operation is a `Call` that Python waits on, so
//! approvers run where the caller does, and the interpreter may exit at any time.

#![allow(clippy::needless_pass_by_value, reason = "PyO3 hands arguments over by value")]

mod asker;
mod call;
mod catalog;
mod client;
mod error;
mod parse;
mod settings;
mod stages;
mod toolbox;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        asker::{Files, Prompt},
        call::Call,
        catalog::Catalog,
        client::Client,
        error::exit_code,
        parse::{parse_index, parse_llms_txt, parse_skill_md, visible},
        stages::{Downloads, Offer, Proposal},
        toolbox::Toolbox,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
