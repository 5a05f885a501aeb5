//! Where tests stop the process or fill the disk. A release build has only the empty function.

/// Comes before each change to the disk.
#[cfg(not(all(feature = "faults", debug_assertions)))]
#[expect(clippy::unnecessary_wraps, reason = "it has the signature of its twin")]
pub(super) fn step(_: &std::path::Path) -> std::io::Result<()> {
    Ok(())
}

/// Comes before each change to the disk. `SKILLFETCH_FAULT=MODE:N` acts at the Nth: `stop` ends
/// the process, `panic` panics, `fail` fails that change, and `full` fails it and all later ones.
#[cfg(all(feature = "faults", debug_assertions))]
#[expect(
    clippy::disallowed_methods,
    clippy::exit,
    reason = "this stands in for the operating system"
)]
pub(super) fn step(path: &std::path::Path) -> std::io::Result<()> {
    use std::sync::atomic::{AtomicU32, Ordering};

    const STOPPED: i32 = 99;
    static STEPS: AtomicU32 = AtomicU32::new(0);

    let setting = std::env::var("SKILLFETCH_FAULT").unwrap_or_default();
    let Some((mode, Ok(chosen))) =
        setting.split_once(':').map(|(mode, number)| (mode, number.parse::<u32>()))
    else {
        return Ok(());
    };
    let step = STEPS.fetch_add(1, Ordering::SeqCst) + 1;
    if mode == "stop" && step == chosen {
        // No destructor runs, as after a kill.
        std::process::exit(STOPPED);
    }
    assert!(mode != "panic" || step != chosen, "the test asked for a panic");
    if mode == "fail" && step == chosen || mode == "full" && step >= chosen {
        let message = format!("{}: no space left on device", path.display());
        return Err(std::io::Error::new(std::io::ErrorKind::StorageFull, message));
    }
    Ok(())
}
