//! A throwaway home, project and temporary folder in which to run the real binary.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Terminal;

pub struct Home {
    root: PathBuf,
    program: PathBuf,
    variables: BTreeMap<String, OsString>,
    folder: PathBuf,
    _guard: tempfile::TempDir,
}

impl Home {
    /// Makes `home/`, `tmp/` and the git project `project/`, where commands run.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        let guard = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(guard.path()).unwrap();
        for folder in ["home", "tmp", "project/.git"] {
            fs_err::create_dir_all(root.join(folder)).unwrap();
        }
        let variables = [
            ("HOME", "home"),
            ("USERPROFILE", "home"),
            ("XDG_CACHE_HOME", "home/.cache"),
            ("XDG_CONFIG_HOME", "home/.config"),
            ("XDG_DATA_HOME", "home/.local/share"),
            ("TMPDIR", "tmp"),
        ];
        Self {
            program: program.into(),
            variables: variables
                .map(|(name, folder)| (name.to_owned(), root.join(folder).into()))
                .into(),
            folder: root.join("project"),
            root,
            _guard: guard,
        }
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) -> &mut Self {
        self.variables.insert(name.to_owned(), value.into());
        self
    }

    pub fn unset(&mut self, name: &str) -> &mut Self {
        self.variables.remove(name);
        self
    }

    /// Runs later commands in `folder`, which is made if need be.
    pub fn enter(&mut self, folder: &str) -> &mut Self {
        self.folder = self.path(folder);
        fs_err::create_dir_all(&self.folder).unwrap();
        self
    }

    /// `~/x` is in the home, `/x` beside home and project, and anything else in the project.
    pub fn path(&self, path: &str) -> PathBuf {
        match (path.strip_prefix("~/"), path.strip_prefix('/')) {
            (Some(rest), _) => self.root.join("home").join(rest),
            (_, Some(rest)) => self.root.join(rest),
            _ => self.root.join("project").join(path),
        }
    }

    pub fn exists(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    pub fn read(&self, path: &str) -> String {
        fs_err::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs_err::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs_err::write(self.path(path), content).unwrap();
    }

    pub fn delete(&self, path: &str) {
        let path = self.path(path);
        if path.is_dir() { fs_err::remove_dir_all(path) } else { fs_err::remove_file(path) }
            .unwrap();
    }

    pub fn configure(&self, toml: &str) {
        self.write("~/.config/skillfetch/config.toml", toml);
    }

    /// The files below `folder` with their content. An empty folder is listed with a slash.
    pub fn tree(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut tree = read_tree(&self.path(folder));
        tree.retain(|path, _| !path.ends_with(".git/"));
        tree
    }

    pub fn files(&self, folder: &str) -> Vec<String> {
        self.tree(folder).into_keys().collect()
    }

    /// The files anywhere in the home, the project or the temporary folder that hold `needle`.
    pub fn files_holding(&self, needle: impl AsRef<[u8]>) -> Vec<String> {
        let needle = needle.as_ref();
        let mut tree = self.tree("/");
        tree.retain(|_, content| content.windows(needle.len()).any(|window| window == needle));
        tree.into_keys().collect()
    }

    /// The command, with `arguments` split as a shell would, and no terminal or input.
    pub fn command(&self, arguments: &str) -> Command {
        self.command_of(Command::new(&self.program), arguments)
    }

    /// Like [`Self::command`], after a shell has run `limits`, such as `ulimit -n 100`.
    pub fn command_within(&self, limits: &str, arguments: &str) -> Command {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!(r#"{limits} && exec "$@""#), "sh"]);
        self.command_under(shell, arguments)
    }

    /// Like [`Self::command`], started by `parent`, which takes it as its last arguments.
    pub fn command_under(&self, mut parent: Command, arguments: &str) -> Command {
        parent.arg(&self.program);
        self.command_of(parent, arguments)
    }

    /// Puts `command` into this home, with further `arguments`.
    pub fn command_of(&self, mut command: Command, arguments: &str) -> Command {
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.folder);
        // Without this one, a program on Windows cannot open a socket.
        let system =
            std::env::vars_os().filter(|(name, _)| name.eq_ignore_ascii_case("SYSTEMROOT"));
        command.env_clear().envs(system).envs(&self.variables);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        Output::new(arguments, &self.command(arguments).output().unwrap())
    }

    pub fn run_with_input(&self, arguments: &str, input: impl AsRef<[u8]>) -> Output {
        let mut file = tempfile::tempfile().unwrap();
        std::io::Write::write_all(&mut file, input.as_ref()).unwrap();
        std::io::Seek::rewind(&mut file).unwrap();
        Output::new(arguments, &self.command(arguments).stdin(file).output().unwrap())
    }

    /// Starts the command with line prompts, in a pseudo-terminal of 80 columns that is so tall
    /// that nothing scrolls away.
    pub fn terminal(&self, arguments: &str) -> Terminal {
        Terminal::start(self.command(arguments).env("SKILLFETCH_PLAIN", "1"), (80, 400))
    }

    /// Starts the command in a pseudo-terminal of these columns and rows.
    pub fn full_screen(&self, arguments: &str, size: (u16, u16)) -> Terminal {
        Terminal::start(&self.command(arguments), size)
    }
}

pub(crate) fn read_tree(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut tree = BTreeMap::new();
    for entry in fs_err::read_dir(root).into_iter().flatten().flatten() {
        let (name, kind) =
            (entry.file_name().to_string_lossy().into_owned(), entry.file_type().unwrap());
        if kind.is_dir() {
            let inner = read_tree(&entry.path());
            if inner.is_empty() {
                tree.insert(format!("{name}/"), Vec::new());
            }
            tree.extend(
                inner.into_iter().map(|(path, content)| (format!("{name}/{path}"), content)),
            );
        } else if kind.is_symlink() {
            tree.insert(name, format!("-> {}", entry.path().read_link().unwrap().display()).into());
        } else if kind.is_file() {
            tree.insert(name, fs_err::read(entry.path()).unwrap());
        }
    }
    tree
}

/// How a command ended. Each assertion shows the whole transcript when it fails.
pub struct Output {
    arguments: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn new(arguments: &str, output: &std::process::Output) -> Self {
        Self {
            arguments: arguments.to_owned(),
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    fn has(&self, text: &str) -> bool {
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        words(&self.stdout).contains(&words(text)) || words(&self.stderr).contains(&words(text))
    }

    /// Asserts that either stream has `text`, however it is spaced or wrapped.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.has(text), "expected `{text}` in {self}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.has(text), "did not expect `{text}` in {self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self}"))
    }

    /// One field of each object in a list of the JSON output.
    #[track_caller]
    pub fn column(&self, list: &str, field: &str) -> Vec<serde_json::Value> {
        let json = self.json();
        let items = json[list].as_array().unwrap_or_else(|| panic!("no list `{list}` in {self}"));
        items.iter().map(|item| item[field].clone()).collect()
    }
}

impl std::fmt::Display for Output {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { arguments, code, stdout, stderr } = self;
        write!(
            f,
            "`skillfetch {arguments}` (exit {code:?})\n--- stdout\n{stdout}--- stderr\n{stderr}"
        )
    }
}
