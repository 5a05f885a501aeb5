//! One single-threaded runtime for each core. A visit and its connection stay on one thread, which
//! saves hand-overs, and lets the visit know when the connection is free for the next request.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

pub(super) struct Threads {
    /// Each thread ends when its sender is dropped.
    runtimes: Vec<(Handle, oneshot::Sender<()>)>,
    next: AtomicUsize,
}

impl Threads {
    pub(super) fn start(count: usize) -> io::Result<Self> {
        let start = |_| {
            let runtime = Builder::new_current_thread().enable_all().build()?;
            let (handle, (keeper, end)) = (runtime.handle().clone(), oneshot::channel());
            std::thread::Builder::new().name("visits".into()).spawn(move || {
                let _ = runtime.block_on(end);
                // A lookup that has timed out may still occupy a thread.
                runtime.shutdown_background();
            })?;
            Ok((handle, keeper))
        };
        let runtimes = (0..count.max(1)).map(start).collect::<io::Result<_>>()?;
        Ok(Self { runtimes, next: AtomicUsize::new(0) })
    }

    pub(super) fn spawn<T: Send + 'static>(
        &self,
        task: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        let turn = self.next.fetch_add(1, Ordering::Relaxed) % self.runtimes.len();
        self.runtimes[turn].0.spawn(task)
    }
}
