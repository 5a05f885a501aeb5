//! Seeded changes to the frozen lock, read through the library, which is quick enough for many.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use skillfetch_lib::{Environment, ErrorKind, Scope, ScopeKind, State};

use crate::home;

const FROZEN: &str = include_str!("../../../fixtures/frozen/v1/skillfetch.lock");
const PIECES: &[&str] = &[
    "../", "/", "~/", ".git/", "./", "a/", "\\\\", "C:", "file:", "me@", "\\u001b", "\\u0000",
    "\"", "\n", "é", "#",
];

/// The frozen lock with each piece put at the start of one of its strings.
fn changed(insertions: &[(Index, &str)]) -> String {
    let mut text = FROZEN.to_owned();
    for (index, piece) in insertions {
        let openings: Vec<usize> = text.match_indices('"').step_by(2).map(|(at, _)| at).collect();
        text.insert_str(index.get(&openings) + 1, piece);
    }
    text
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_lock_is_refused_or_names_only_files_in_the_project(insertions in prop::collection::vec((any::<Index>(), select(PIECES)), 0..3)) {
        let (home, text) = (home(), changed(&insertions));
        home.write("skillfetch.lock", &text);
        let scope = Scope::new(ScopeKind::Project, &Environment::new(home.path(""), home.path("~/"))).unwrap();
        match State::open(&scope, &|_| ()) {
            Err(error) => {
                prop_assert!(!insertions.is_empty() && !error.to_string().contains(char::is_control));
                prop_assert!(matches!(error.kind(), ErrorKind::InvalidState | ErrorKind::Io), "{error:?}");
            }
            Ok(state) => for (name, record) in state.records() {
                for folder in state.inspect(name).unwrap().folders() {
                    for file in record.files().keys().map(|path| folder.path.join(path.as_str())) {
                        let inside = file.strip_prefix(scope.root());
                        prop_assert!(inside.is_ok_and(|path| path.iter().all(|part| part != ".." && part != ".git")), "{file:?}");
                    }
                }
            },
        }
        prop_assert_eq!(home.read("skillfetch.lock"), text);
    }
}
