//! One single-threaded runtime for each core. A visit and its connection stay on one thread, which
//! saves hand-overs, and lets the visit know when the connection is free for the next request.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use skillfetch_fetch::Lag;
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

pub(super) struct Threads {
    /// Each thread ends when its sender is dropped.
    runtimes: Vec<(Handle, Arc<Lag>, oneshot::Sender<()>)>,
    next: AtomicUsize,
}

impl Threads {
    pub(super) fn start(count: usize) -> io::Result<Self> {
        let start = |_| {
            let runtime = Builder::new_current_thread().enable_all().build()?;
            let (handle, (keeper, end)) = (runtime.handle().clone(), oneshot::channel());
            let lag = Arc::<Lag>::default();
            handle.spawn(Arc::clone(&lag).measure());
            std::thread::Builder::new().name("visits".into()).spawn(move || {
                let _ = runtime.block_on(end);
                // Nobody waits for a document that is still being parsed.
                runtime.shutdown_background();
            })?;
            Ok((handle, lag, keeper))
        };
        let runtimes = (0..count.max(1)).map(start).collect::<io::Result<_>>()?;
        Ok(Self { runtimes, next: AtomicUsize::new(0) })
    }

    /// `task` is given the lag of the thread that it will run on.
    pub(super) fn spawn<F>(&self, task: impl FnOnce(Arc<Lag>) -> F) -> JoinHandle<F::Output>
    where
        F: Future<Output: Send + 'static> + Send + 'static,
    {
        let turn = self.next.fetch_add(1, Ordering::Relaxed) % self.runtimes.len();
        let (runtime, lag, _) = &self.runtimes[turn];
        runtime.spawn(task(Arc::clone(lag)))
    }
}
