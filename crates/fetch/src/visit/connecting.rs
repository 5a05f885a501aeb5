//! The limit on connecting, by a visit's clock. reqwest's own would count our lag and our lookups.

use std::io;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use tower_service::Service;

use super::HostClock;
use crate::clients::BoxError;

#[derive(Clone)]
pub(crate) struct ConnectWithin<S> {
    pub(crate) connector: S,
    pub(crate) clock: Arc<HostClock>,
    pub(crate) limit: Duration,
}

impl<S, Target> Service<Target> for ConnectWithin<S>
where
    S: Service<Target, Error = BoxError, Future: Send + 'static>,
{
    type Response = S::Response;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<S::Response, BoxError>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        self.connector.poll_ready(context)
    }

    fn call(&mut self, target: Target) -> Self::Future {
        let (connecting, clock) = (self.connector.call(target), Arc::clone(&self.clock));
        let deadline = clock.elapsed() + self.limit;
        Box::pin(async move {
            (clock.until(deadline, connecting).await)
                .unwrap_or_else(|| Err(io::Error::from(io::ErrorKind::TimedOut).into()))
        })
    }
}
