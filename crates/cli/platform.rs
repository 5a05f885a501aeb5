//! Everything that differs between operating systems.

use std::future::pending;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

#[cfg(unix)]
use tokio::signal::unix::SignalKind;

/// Waits for Ctrl-C or `kill`. A hang-up is left alone, so that `nohup` works.
pub(crate) async fn interrupted() {
    #[cfg(unix)]
    let terminated = signalled(SignalKind::terminate());
    #[cfg(not(unix))]
    let terminated = pending();
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => {}
        () = terminated => {}
    }
}

/// Like [`interrupted`], or until the terminal closes: for a command that must end its children.
pub(crate) async fn asked_to_stop() {
    #[cfg(unix)]
    let hung_up = signalled(SignalKind::hangup());
    #[cfg(not(unix))]
    let hung_up = pending();
    tokio::select! {
        () = interrupted() => {}
        () = hung_up => {}
    }
}

/// A signal that cannot be listened for keeps its usual effect.
#[cfg(unix)]
async fn signalled(kind: SignalKind) {
    match tokio::signal::unix::signal(kind) {
        Ok(mut signal) => _ = signal.recv().await,
        Err(_) => pending().await,
    }
}

/// A `y` that was typed during the download is no answer to a review that was not there yet.
pub(crate) fn discard_typed_ahead() {
    #[cfg(unix)]
    let _ = rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush);
}

/// A signal that the full screen must be left for.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has signals"))]
pub(crate) enum Signal {
    /// One that a key in the terminal sends: SIGINT or SIGQUIT.
    Interrupt,
    Other,
}

/// Set in the signal's handler itself, so before a child that got the same signal is seen to end.
static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Whether a [`Signal::Interrupt`] has come since the last call.
pub(crate) fn take_interrupt() -> bool {
    IS_INTERRUPTED.swap(false, Ordering::SeqCst)
}

/// From now on a signal that ends, stops or continues the process goes to `handle`, on a thread
/// of its own, with a function that gives it its usual effect.
#[cfg(unix)]
pub(crate) fn watch_signals(handle: fn(Signal, &dyn Fn())) -> io::Result<()> {
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};

    let interrupts = [SIGINT, SIGQUIT];
    for number in interrupts {
        signal_hook::flag::register(number, Arc::clone(&IS_INTERRUPTED))?;
    }
    let mut signals =
        signal_hook::iterator::Signals::new([SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGTSTP, SIGCONT])?;
    // As under `ssh -t`: with no shell that controls jobs, nothing would continue a stopped process.
    let may_stop = rustix::process::getsid(None).ok() != Some(rustix::process::getpgrp());
    std::thread::Builder::new().spawn(move || {
        for number in signals.forever().filter(|number| *number != SIGTSTP || may_stop) {
            let signal =
                if interrupts.contains(&number) { Signal::Interrupt } else { Signal::Other };
            handle(signal, &|| drop(signal_hook::low_level::emulate_default_handler(number)));
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
#[expect(clippy::unnecessary_wraps, reason = "it has the signature of its twin")]
pub(crate) fn watch_signals(_: fn(Signal, &dyn Fn())) -> io::Result<()> {
    Ok(())
}

/// Does what ctrl+z would, if the terminal were not in raw mode.
pub(crate) fn suspend() {
    #[cfg(unix)]
    let _ = rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
}

/// Puts the terminal's modes back after `run`, since an editor that is killed leaves its own.
pub(crate) fn keeping_terminal_modes<T>(run: impl FnOnce() -> T) -> T {
    #[cfg(unix)]
    let modes = rustix::termios::tcgetattr(io::stdin());
    let outcome = run();
    #[cfg(unix)]
    if let Ok(modes) = modes {
        let _ =
            rustix::termios::tcsetattr(io::stdin(), rustix::termios::OptionalActions::Now, &modes);
    }
    outcome
}
