//! Mount points and overlays. Each test runs again in a mount namespace of its own.

use std::path::Path;
use std::process::Command;

use skillfetch_testkit::{Home, Output};

use super::{SHARED, installed, publish_second, states};
use crate::add_all;

const INSIDE: &str = "SKILLFETCH_TEST_HAS_NAMESPACE";

/// Runs `test` in a copy of this process in which it may mount, with a network of its own.
pub(crate) fn in_namespace(test: impl FnOnce()) {
    #[expect(clippy::disallowed_methods, reason = "it is the test's own variable")]
    if std::env::var_os(INSIDE).is_some() {
        let up = ["-c", "PATH=$PATH:/usr/sbin ip link set lo up"];
        assert!(Command::new("sh").args(up).status().unwrap().success());
        return test();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let mut again = Command::new("unshare");
    again
        .args(["--user", "--map-root-user", "--mount", "--net"])
        .arg(std::env::current_exe().unwrap());
    let output = again.args(["--ignored", "--exact", &name]).env(INSIDE, "1").output().unwrap();
    Output::new(&name, &output).exits(0).says("1 passed");
}

#[track_caller]
fn run(program: &str, arguments: &[&str], path: &Path) {
    assert!(Command::new(program).args(arguments).arg(path).status().unwrap().success());
}

/// A mount that ends when it is dropped.
pub(super) struct Mount(std::path::PathBuf);

impl Mount {
    fn new(path: &Path, arguments: &[&str]) -> Self {
        fs_err::create_dir_all(path).unwrap();
        run("mount", arguments, path);
        Self(path.to_owned())
    }

    fn empty(path: &Path) -> Self {
        Self::new(path, &["-t", "tmpfs", "none"])
    }

    pub(super) fn read_only(path: &Path) -> Self {
        Self::new(path, &["--bind", "-o", "ro", path.to_str().unwrap()])
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        run("umount", &["--lazy"], &self.0);
    }
}

/// The project as the lower layer of an overlay, as an image leaves it for a container.
pub(super) struct Overlay {
    _mounts: [Mount; 2],
    _layers: tempfile::TempDir,
}

impl Overlay {
    pub(super) fn on_project(home: &Home) -> Self {
        let layers = tempfile::tempdir().unwrap();
        let memory = Mount::empty(layers.path());
        let [upper, work] = ["upper", "work"].map(|name| layers.path().join(name));
        for folder in [&upper, &work] {
            fs_err::create_dir(folder).unwrap();
        }
        let project = home.path("/project");
        let [lower, upper, work] = [&project, &upper, &work].map(|path| path.display());
        let options = format!("userxattr,lowerdir={lower},upperdir={upper},workdir={work}");
        let overlay = Mount::new(&project, &["-t", "overlay", "-o", &options, "overlay"]);
        Self { _mounts: [overlay, memory], _layers: layers }
    }
}

#[test]
#[ignore = "needs to mount, in a user namespace"]
fn the_skills_of_a_lower_layer_can_be_changed() {
    in_namespace(|| {
        for (command, state) in [
            ("update --yes", &["ok"][..]),
            ("disable tides", &["disabled"]),
            ("remove tides --yes", &[]),
        ] {
            let (home, site) = installed();
            home.write(&format!("{SHARED}/notes/mine.md"), "Mine.");
            publish_second(&site);
            let _overlay = Overlay::on_project(&home);
            let refusal = fs_err::rename(home.path(SHARED), home.path("moved")).unwrap_err();
            assert_eq!(refusal.kind(), std::io::ErrorKind::CrossesDevices);

            home.run(command).exits(0).never_says("warning");
            assert_eq!(states(&home), state);
            assert_eq!(home.exists(SHARED), state == ["ok"]);
            assert!(!home.files_holding("Mine.").is_empty());
            assert!(home.files("").iter().all(|path| !path.starts_with(".skillfetch")));
        }
    });
}

#[test]
#[ignore = "needs to mount, in a user namespace"]
fn a_mount_point_in_a_stage_is_not_emptied_and_blocks_nothing() {
    in_namespace(|| {
        let (mut home, site) = installed();
        let data = home.path(&format!("{SHARED}/data"));
        home.write("/volume/records.csv", "1,2");
        fs_err::create_dir(&data).unwrap();
        run("mount", &["--bind", home.path("/volume").to_str().unwrap()], &data);
        publish_second(&site);
        home.run("update --yes").exits(0).says("is a mount point");
        assert_eq!(home.read("/volume/records.csv"), "1,2");

        add_all(home.enter("/other"), &site);
        home.run("list").exits(0).says("is a mount point");
        home.enter("").run("disable tides").exits(0);

        let files = home.files("");
        let moved = files.iter().find_map(|path| path.strip_suffix("/records.csv")).unwrap();
        run("umount", &[], &home.path(moved));
        home.run("list").exits(0).says("now finished");
        assert!(!home.exists(moved));
    });
}

#[test]
#[ignore = "needs to mount, in a user namespace"]
fn a_detected_folder_on_a_read_only_mount_is_skipped() {
    in_namespace(|| {
        let (home, site) = super::published();
        let _mount = Mount::read_only(&home.path(".claude"));
        home.run(&format!("{} --yes", site.origin()))
            .exits(0)
            .says("claude-code")
            .says("Read-only");
        assert_eq!(states(&home), ["ok"]);
    });
}

#[test]
#[ignore = "needs to mount, in a user namespace"]
fn a_detected_folder_on_a_full_drive_is_skipped() {
    in_namespace(|| {
        let (home, site) = super::published();
        let _mount = Mount::new(&home.path(".claude"), &["-t", "tmpfs", "-o", "size=4k", "none"]);
        home.write(".claude/settings.json", "{}");
        home.run(&format!("{} --yes", site.origin())).exits(0).says("No space left");
    });
}

#[cfg(debug_assertions)]
#[test]
#[ignore = "needs to mount, in a user namespace"]
fn a_killed_project_whose_drive_is_away_or_read_only_is_recovered_later() {
    in_namespace(|| {
        for (cover, cause) in
            [(Mount::empty as fn(&Path) -> Mount, "is back"), (Mount::read_only, "Read-only")]
        {
            let (mut home, site, old) = super::recovery::killed_update();
            let mount = cover(&home.path(""));
            home.run("list").exits(0).says(cause).never_says("undone");
            add_all(home.enter("/other"), &site);
            drop(mount);
            home.run("list").exits(0).says("now undone");
            assert_eq!(home.tree(""), old);
        }
    });
}
