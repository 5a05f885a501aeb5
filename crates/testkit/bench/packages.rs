//! What the wheel and the npm launcher add to the command's start.

use std::path::{Path, PathBuf};
use std::process::Command;

use skillfetch_testkit::Home;

use crate::measure::{judge, medians, run};

const ROUNDS: usize = 51;

/// `dist` has what `scripts/pack` made of `binary`.
pub(crate) fn start_up(binary: &Path, dist: &Path) {
    let bare = Home::new(binary);
    let (venv, prefix) = (bare.path("/venv"), bare.path("/npm"));
    succeed(Command::new("python3").args(["-m", "venv"]).arg(&venv));
    succeed(
        Command::new(venv.join("bin/pip")).args(["install", "--no-index"]).args(files(dist, "whl")),
    );
    succeed(
        Command::new("npm")
            .args(["install", "--offline", "--no-audit", "--prefix"])
            .arg(&prefix)
            .args(files(dist, "tgz")),
    );
    let wheel = Home::new(venv.join("bin/skillfetch"));
    let mut npm = Home::new(prefix.join("node_modules/.bin/skillfetch"));
    npm.set("PATH", "/usr/local/bin:/usr/bin:/bin");

    println!("Starting, with --version");
    let [bare, wheel, _] = medians(
        ROUNDS,
        [
            ("the bare binary", &|| run(&bare, "--version")),
            ("the wheel's command", &|| run(&wheel, "--version")),
            ("npm's launcher", &|| run(&npm, "--version")),
        ],
    );
    judge("milliseconds that the wheel adds", (wheel.seconds - bare.seconds) * 1000.0, 30.0);
}

fn files(folder: &Path, extension: &str) -> impl Iterator<Item = PathBuf> {
    let paths = fs_err::read_dir(fs_err::canonicalize(folder).unwrap()).unwrap();
    paths
        .map(|entry| entry.unwrap().path())
        .filter(move |path| path.extension().is_some_and(|it| it == extension))
}

fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}
