//! The configuration: the user's file, then `%%` and a project's, which may only tighten it.

#![no_main]
#![expect(dead_code, reason = "only the reading is used of the library's modules")]

// Taken by path: they are private, and the library would bring in the whole HTTP stack.
#[path = "../../crates/lib/src/client/config.rs"]
mod config;
#[path = "../../crates/lib/src/client/registry.rs"]
mod registry;
#[path = "../../crates/lib/src/client/required_proof.rs"]
mod required_proof;
#[path = "../../crates/lib/src/client/signers.rs"]
mod signers;

use std::sync::LazyLock;

use skillfetch_format::Limit;
use skillfetch_fuzz::{check_error, scratch_environment, write};
use skillfetch_install::Environment;

use crate::config::Config;
use crate::required_proof::RequiredProof;

static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(scratch_environment);

fn load(project: &[u8]) -> Option<Config> {
    write(&ENVIRONMENT.current_dir().join("skillfetch.toml"), project);
    Config::load(&ENVIRONMENT).inspect_err(check_error).ok()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let end = bytes.windows(2).position(|pair| pair == b"%%").unwrap_or(bytes.len());
    write(&ENVIRONMENT.config_dir().join("config.toml"), &bytes[..end]);
    let Some(user) = load(b"") else { return };
    let Some(both) = load(bytes.get(end + 2..).unwrap_or_default()) else { return };

    assert!(both.require >= user.require && both.disable_unsigned >= user.disable_unsigned);
    assert!(both.origin_lists.denied.is_superset(&user.origin_lists.denied));
    assert!(
        user.origin_lists.only.is_none_or(|own| both.origin_lists.only.unwrap().is_subset(&own))
    );
    assert_eq!(
        (both.allow_origins, both.ca_file, both.token_env, both.agents, both.registry.0),
        (user.allow_origins, user.ca_file, user.token_env, user.agents, user.registry.0)
    );
    for limit in [Limit::Files, Limit::DownloadBytes, Limit::Redirects, Limit::RequestSeconds] {
        assert!(both.limits.get(limit) <= user.limits.get(limit));
    }
});
