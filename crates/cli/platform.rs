//! Everything that differs between operating systems.

use std::future::pending;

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
    let _ = rustix::termios::tcflush(std::io::stdin(), rustix::termios::QueueSelector::IFlush);
}
