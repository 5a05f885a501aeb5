//! The limit on connecting, by a visit's clock. reqwest's own would count our lag and our lookups.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::HostClock;
use crate::clients::BoxError;

pub(crate) fn connect_within<C>(
    limit: Duration,
    clock: Arc<HostClock>,
    connecting: impl Future<Output = Result<C, BoxError>>,
) -> impl Future<Output = Result<C, BoxError>> {
    let deadline = clock.elapsed() + limit;
    async move {
        (clock.until(deadline, connecting).await)
            .unwrap_or_else(|| Err(io::Error::from(io::ErrorKind::TimedOut).into()))
    }
}
