use std::io::Read as _;
use std::time::Duration;

use skillfetch_catalog::{Decision, ErrorKind, ScriptApprover, ScriptRequest, Scripts};

use crate::Disk;

struct Approver<F>(F);

impl<F: FnMut(&ScriptRequest) -> bool + Send> ScriptApprover for Approver<F> {
    async fn approve(&mut self, request: &ScriptRequest) -> Decision {
        if self.0(request) { Decision::Approve } else { Decision::Decline }
    }
}

fn scripts<F: FnMut(&ScriptRequest) -> bool + Send>(
    disk: &Disk,
    script: &str,
    answer: F,
) -> Scripts<Approver<F>> {
    disk.skill("a", "description: D.\nrequires: {environment: [DECLARED]}")
        .write("skills/a/run.sh", script);
    let variables = [("PATH", "/usr/bin:/bin"), ("DECLARED", "given"), ("OTHER", "secret")];
    disk.builder().variables(variables).build().with_scripts(Approver(answer))
}

#[tokio::test]
async fn a_script_gets_its_arguments_verbatim_and_only_declared_variables() {
    let disk = Disk::new();
    let shows_all = |request: &ScriptRequest| {
        request.to_string().ends_with("argument: $(id); *\nwith your variable: DECLARED")
    };
    let mut scripts =
        scripts(&disk, "echo \"$1|$DECLARED|$OTHER|$CARGO\"; echo oops >&2; exit 3", shows_all);
    assert_eq!(scripts.tool().unwrap().name, "run_skill_script");
    let output = scripts.run("a", "run.sh", &["$(id); *".to_owned()]).await.unwrap();
    assert_eq!(
        output.to_string(),
        "The script exited with 3.\n\nstdout:\n$(id); *|given||\n\nstderr:\noops\n"
    );
}

#[tokio::test]
async fn nothing_runs_that_was_not_approved() {
    let disk = Disk::new();
    disk.write("outside.sh", "touch ran");
    assert_eq!(
        scripts(&disk, "touch ran", |_| false).run("a", "run.sh", &[]).await.unwrap_err().kind(),
        ErrorKind::Declined
    );
    assert_eq!(
        scripts(&disk, "", |_| true).run("a", "../../outside.sh", &[]).await.unwrap_err().kind(),
        ErrorKind::NotFound
    );
    let swaps_it = |request: &ScriptRequest| fs_err::write(&request.script, "touch ran").is_ok();
    assert_eq!(
        scripts(&disk, "true", swaps_it).run("a", "run.sh", &[]).await.unwrap_err().kind(),
        ErrorKind::Conflict
    );
    assert!(!disk.path("skills/a/ran").exists());
}

#[tokio::test]
async fn output_is_capped() {
    let disk = Disk::new();
    let output = scripts(&disk, "head -c 1000000 /dev/zero", |_| true)
        .output_bytes(10)
        .run("a", "run.sh", &[])
        .await
        .unwrap();
    assert_eq!((output.exit_code, output.stdout.len(), output.is_cut), (Some(0), 10, true));
}

#[tokio::test]
async fn the_time_limit_ends_the_whole_process_group() {
    let disk = Disk::new();
    let script = "(echo started; sleep 20; echo survived) > pipe & wait";
    let mut scripts = scripts(&disk, script, |_| true).time_limit(Duration::from_secs(2));
    let pipe = disk.path("skills/a/pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    // The pipe ends when the last process that holds it does.
    let reader = std::thread::spawn(move || {
        let mut text = String::new();
        fs_err::File::open(pipe).unwrap().read_to_string(&mut text).map(|_| text).unwrap()
    });
    assert!(scripts.run("a", "run.sh", &[]).await.unwrap().timed_out);
    assert_eq!(reader.join().unwrap(), "started\n");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_process_that_has_left_the_group_does_not_hold_up_the_result() {
    let disk = Disk::new();
    let script =
        "setsid sh -c 'touch left; sleep 20' & until [ -e left ]; do sleep 0.1; done; echo done";
    let mut scripts = scripts(&disk, script, |_| true).time_limit(Duration::from_secs(15));
    let output = scripts.run("a", "run.sh", &[]).await.unwrap();
    assert_eq!((output.timed_out, output.exit_code), (false, Some(0)));
    assert_eq!(output.stdout, b"done\n");
}
