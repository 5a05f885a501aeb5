//! The tree of a commit, to its listing and each skill's bundle.
//!
//! Nodes stand between `;;` as `KIND PATH CONTENT`. The kind `x` is an executable, `l` a link, `m`
//! a submodule, `o` a folder that was left out, `e` a file that cannot be read, and any other a
//! file. After `%%` comes the selection: a path, and the names that are expected.

#![no_main]

use std::collections::BTreeMap;

use skillfetch_format::{
    Attempt, Bytes, CommitId, Container, Error, ErrorKind, FileTree, GitRef, NodeKind, Publisher,
    Reading, Result, Revision, Selection, TreePath,
};
use skillfetch_fuzz::{base, check_bundle, check_error, check_remarks, limits};

struct Described {
    tree: FileTree,
    /// The contents that have not been asked for.
    unread: BTreeMap<String, Result<Bytes>>,
}

impl Described {
    fn parse(description: &str) -> Self {
        let (mut tree, mut unread) = (FileTree::default(), BTreeMap::new());
        for node in description.split(";;") {
            let [kind, path, content] = node.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            // The reader of git's trees refuses such paths.
            let holds = |outer: &str, inner: &str| {
                inner
                    .strip_prefix(outer)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            };
            if path.split('/').any(|part| matches!(part, "" | "." | ".."))
                || tree.paths().any(|other| holds(other, path) || holds(path, other))
            {
                continue;
            }
            let content = match kind {
                "e" => Err(Error::new(ErrorKind::NotFound, "it cannot be read")),
                _ => Ok(Bytes::copy_from_slice(content.as_bytes())),
            };
            let kind = match kind {
                "x" => NodeKind::Executable,
                "l" => NodeKind::Link,
                "m" => NodeKind::Submodule,
                "o" => NodeKind::LeftOut,
                _ => NodeKind::File,
            };
            tree.insert(path.to_owned(), kind, None);
            if !matches!(kind, NodeKind::Submodule | NodeKind::LeftOut) {
                unread.insert(path.to_owned(), content);
            }
        }
        Self { tree, unread }
    }

    /// Asserts that the loop ends: each round asks for something, and only for what is unread.
    fn read<T>(&mut self, reading: impl Fn(&mut Reading<'_>) -> T) -> T {
        loop {
            let paths = match self.tree.attempt(&limits(), &reading) {
                Attempt::Done(outcome) => return outcome,
                Attempt::Needs(paths) => paths,
            };
            assert!(!paths.is_empty());
            for path in paths {
                let content = self.unread.remove(&path);
                self.tree.fill(&path, content.unwrap_or_else(|| panic!("{path:?} is not unread")));
            }
        }
    }
}

fn assert_inside(path: &TreePath) {
    let is_plain = |part| !matches!(part, "" | "." | "..");
    assert!(path.is_root() || path.as_str().split('/').all(is_plain), "{path:?}");
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (description, selection) = text.split_once("%%").unwrap_or((text, ""));
    let mut words = selection.split(' ');
    let path = words.next().unwrap_or_default().parse();
    let Ok(path) = path.inspect_err(check_error) else { return };
    let expected = words.map(str::to_owned).collect();
    let selection = Selection { path, expected, skill: None, is_full_depth: text.len() % 2 == 1 };
    let repository = "https://shop.example/skills.git".parse().unwrap();
    let container =
        Container::Git(Revision::new(repository, GitRef::default(), CommitId::from([1; 20])));

    let mut described = Described::parse(description);
    let folders: Vec<_> = described.tree.skill_folders().take(2).collect();
    described.read(|tree| tree.list_at(&container, &folders));
    let mut described = Described::parse(description);
    let listing = described.read(|tree| tree.list(&container, &selection));
    let Ok(listing) = listing.inspect_err(check_error) else { return };
    check_remarks(listing.diagnostics());
    serde_json::to_string(&listing).unwrap();

    for entry in listing.skills().iter().chain(listing.unlisted()) {
        entry.copies().iter().chain([&entry.subtree().unwrap().path]).for_each(assert_inside);
        assert_eq!(entry.url().path(), container.url().path());
        let bundle = described.read(|tree| tree.bundle(entry, &Publisher::new(base())));
        bundle.inspect_err(check_error).iter().for_each(check_bundle);
    }
});
