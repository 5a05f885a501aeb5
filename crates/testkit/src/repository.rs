//! A bare git repository, made by the real git.

use std::io::{Seek as _, Write as _};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Member;

pub struct Repository(PathBuf);

/// The folders that hold git, ssh and the shell's tools.
#[expect(clippy::disallowed_methods, reason = "this is the tests' own setting")]
pub(crate) fn search_path() -> std::ffi::OsString {
    std::env::var_os("PATH").unwrap_or_default()
}

/// Runs `git`, apart from this user's configuration, and gives its output.
pub(crate) fn run_git(git: impl FnOnce(&mut Command), input: &[u8]) -> std::process::Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input).unwrap();
    file.rewind().unwrap();
    let mut command = Command::new("git");
    command.env_clear().env("PATH", search_path()).env("GIT_CONFIG_NOSYSTEM", "1");
    git(&mut command);
    command.stdin(file).output().expect("git is installed")
}

impl Repository {
    /// An empty repository whose default branch is `main`, and whose server filters.
    pub fn create(path: impl Into<PathBuf>) -> Self {
        let repository = Self(path.into());
        fs_err::create_dir_all(&repository.0).unwrap();
        repository.git("init --bare --template= --initial-branch=main");
        repository.git("config user.name Tester");
        repository.git("config user.email tester@example.com");
        repository.git("config uploadpack.allowFilter true");
        repository
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Runs git here, with `arguments` split as a shell would.
    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        self.git_with_input(arguments, b"")
    }

    #[track_caller]
    pub fn git_with_input(&self, arguments: &str, input: &[u8]) -> String {
        let words = shlex::split(arguments).unwrap();
        let output = run_git(
            |git| {
                git.current_dir(&self.0).args(words);
            },
            input,
        );
        assert!(output.status.success(), "git {arguments}: {output:?}");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    /// Writes these files in a new commit on `main`, and gives its id.
    pub fn write<Content: AsRef<[u8]>>(&self, files: &[(&str, Content)]) -> String {
        let members: Vec<_> =
            files.iter().map(|(path, content)| Member::File(path, content.as_ref())).collect();
        self.commit("main", &members, "")
    }

    /// Commits `members` to `branch`, with further `changes` in the words of `git fast-import`,
    /// such as `D path`. A new branch starts from `main`.
    pub fn commit(&self, branch: &str, members: &[Member<'_>], changes: &str) -> String {
        let tip =
            |branch: &str| self.git(&format!("branch --list --format=%(objectname) {branch}"));
        let parent = [branch, "main"].into_iter().map(tip).find(|id| !id.is_empty());
        let from = parent.map(|id| format!("from {id}\n")).unwrap_or_default();
        let mut script = format!(
            "commit refs/heads/{branch}\ncommitter Tester <tester@example.com> 1700000000 +0000\ndata 0\n{from}"
        )
        .into_bytes();
        for member in members {
            let (mode, path, content) = match *member {
                Member::File(path, content) => ("100644", path, content),
                Member::Script(path, content) => ("100755", path, content),
                Member::Symlink(path, target) => ("120000", path, target.as_bytes()),
                _ => panic!("a commit has no such member"),
            };
            writeln!(script, "M {mode} inline {path}\ndata {}", content.len()).unwrap();
            script.extend_from_slice(content);
            script.push(b'\n');
        }
        writeln!(script, "{changes}").unwrap();
        self.git_with_input("fast-import --quiet", &script);
        tip(branch)
    }

    /// Stores a tree with exactly these modes, names and ids, which git itself might refuse.
    pub fn raw_tree(&self, entries: &[(&str, &str, &str)]) -> String {
        let entry = |(mode, name, id): &(&str, &str, &str)| {
            [format!("{mode} {name}\0").into_bytes(), hex::decode(id).unwrap()].concat()
        };
        let bytes: Vec<u8> = entries.iter().flat_map(entry).collect();
        self.git_with_input("hash-object -t tree -w --literally --stdin", &bytes)
    }

    /// Makes `main` a commit of `tree` that has no parent.
    pub fn replace_main(&self, tree: &str) -> String {
        let commit = self.git(&format!("commit-tree -m Replaced {tree}"));
        self.git(&format!("update-ref refs/heads/main {commit}"));
        commit
    }
}
