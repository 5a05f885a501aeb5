//! The lock, the history, a tree and the keys: the input takes the place of one of the frozen
//! samples, and every local command is planned. Nothing is committed, and the journal is left out,
//! since recovery would act on whatever paths the input names.

#![no_main]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use skillfetch_format::{Digest, SkillName, is_plain_web_url};
use skillfetch_fuzz::{assert_confined, check_error, scratch_environment, write};
use skillfetch_install::{Environment, Overwrite, Planner, Policy, Scope, ScopeKind, State};

const FROZEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/frozen/v1");
const LOCK: &[u8] = include_bytes!("../../fixtures/frozen/v1/skillfetch.lock");
const KEYS: &[u8] = include_bytes!("../../fixtures/frozen/v1/keys.toml");
const HISTORY: &str = include_str!("../../fixtures/frozen/v1/history.json");

static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(|| {
    let environment = scratch_environment();
    for object in fs_err::read_dir(Path::new(FROZEN).join("objects")).unwrap().flatten() {
        let copy = environment.data_dir().join("objects").join(object.file_name());
        write(&copy, &fs_err::read(object.path()).unwrap());
    }
    environment
});

/// Writes the files, with `bytes` as the one that it resembles. Returns the object that it added.
fn lay_out(bytes: &[u8], scope: &Scope) -> Option<PathBuf> {
    let data = ENVIRONMENT.data_dir();
    let (mut lock, mut keys, mut history, mut object) = (LOCK, KEYS, Vec::from(HISTORY), None);
    if bytes.starts_with(b"{\"nodes\"") {
        let (first_tree, digest) = (HISTORY.split("\"tree\":\"").nth(1)?, Digest::of(bytes));
        history = HISTORY.replace(&first_tree[..64], &digest.to_string()).into();
        write(object.insert(data.join("objects").join(digest.to_string())), bytes);
    } else if bytes.starts_with(b"{") {
        history = bytes.to_vec();
    } else if bytes.windows(6).any(|word| word == b"[keys]") {
        keys = bytes;
    } else {
        lock = bytes;
    }
    let id = Digest::of(scope.root().as_os_str().as_encoded_bytes());
    write(&scope.lock_path(), lock);
    write(&data.join("keys.toml"), keys);
    write(&data.join(format!("history/{id}.json")), &history);
    object
}

fn check(state: &State, name: &SkillName) {
    let record = state.record(name).unwrap();
    record.files().keys().for_each(assert_confined);
    assert!(record.file_urls().values().chain([record.url()]).all(is_plain_web_url));
    drop(state.inspect(name).inspect_err(check_error));
}

/// Plans one of the five commands for every skill.
fn plan(state: State, command: usize, root: &Path) {
    let names: Vec<SkillName> = state.records().map(|(name, _)| name.clone()).collect();
    names.iter().for_each(|name| check(&state, name));
    let mut planner = Planner::new(state, Policy::default());
    for name in &names {
        let outcome = match command % 5 {
            0 => planner.remove(name, &[]),
            1 => planner.set_enabled(name, true),
            2 => planner.pin_version(name, 1, Overwrite::SaveFirst),
            3 => planner.sync(name, None, Overwrite::Never),
            _ => planner.clean(Some(name), Overwrite::SaveFirst),
        };
        drop(outcome.inspect_err(check_error));
    }
    for destination in planner.finish().changes().iter().flat_map(|change| change.destinations()) {
        let inside = destination.path().strip_prefix(root).unwrap();
        assert!(inside.iter().all(|part| part != ".." && part != ".git"), "{inside:?}");
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scope = Scope::new(ScopeKind::Project, &ENVIRONMENT).unwrap();
    let object = lay_out(bytes, &scope);
    if let Ok(state) = State::open(&scope, &|_| ()).inspect_err(check_error) {
        plan(state, bytes.len(), scope.root());
    }
    object.into_iter().try_for_each(fs_err::remove_file).unwrap();
});
