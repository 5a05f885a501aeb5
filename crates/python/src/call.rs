//! An operation that runs in the background, while Python waits for its questions and its result.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::IntoPyObjectExt as _;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use skillfetch_lib::Result;
use tokio::runtime::Handle;
use tokio::task::AbortHandle;

use crate::asker::Asker;
use crate::error::exception;

/// Python handles signals only between two waits, so this is the longest that Ctrl-C takes.
const WAIT: Duration = Duration::from_millis(50);

/// Makes what Python is handed next, once it holds the GIL.
pub(crate) type Step = Box<dyn FnOnce(Python<'_>) -> PyResult<Py<PyAny>> + Send>;

/// A running operation.
#[pyclass(frozen, module = "skillfetch._native")]
pub(crate) struct Call {
    steps: Mutex<mpsc::Receiver<Step>>,
    task: AbortHandle,
}

impl Call {
    pub(crate) fn start<T, Work>(work: impl FnOnce(Asker) -> Work) -> PyResult<Self>
    where
        Work: Future<Output = Result<T>> + Send + 'static,
        T: for<'py> IntoPyObject<'py> + Send + 'static,
    {
        let (sender, steps) = mpsc::channel::<Step>();
        let work = work(Asker::new(sender.clone()));
        let task = runtime()?.spawn(async move {
            let outcome = work.await;
            // Nobody waits for a call that was given up.
            drop(sender.send(Box::new(|py| outcome.map_err(exception)?.into_py_any(py))));
        });
        Ok(Self { steps: Mutex::new(steps), task: task.abort_handle() })
    }
}

#[pymethods]
impl Call {
    /// A `Prompt`, the result, or `None` if neither came within a moment. The GIL is free meanwhile.
    fn wait(&self, py: Python<'_>) -> PyResult<Option<Py<PyAny>>> {
        match py.detach(|| lock(&self.steps).recv_timeout(WAIT)) {
            Ok(step) => step(py).map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                Err(PyRuntimeError::new_err("the operation ended without a result"))
            }
        }
    }

    /// Drops the operation. A commit that has begun runs to its end.
    fn cancel(&self) {
        self.task.abort();
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.cancel();
    }
}

/// None of our locks guards anything that a panic could leave half done.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The runtime of this process. A fork has none of its parent's threads, so it starts its own.
fn runtime() -> PyResult<Handle> {
    static RUNNING: Mutex<Option<(u32, Handle)>> = Mutex::new(None);
    let (mut running, process) = (lock(&RUNNING), std::process::id());
    if let Some((_, handle)) = running.as_ref().filter(|(owner, _)| *owner == process) {
        return Ok(handle.clone());
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new()
        .name("skillfetch".to_owned())
        // As much as the command has on its main thread.
        .stack_size(8 << 20)
        .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
    *running = Some((process, handle.clone()));
    Ok(handle)
}
