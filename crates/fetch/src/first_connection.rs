//! One connection for a host that speaks HTTP/2. That shows only in the TLS handshake, so requests
//! that start together would else each open their own.

use std::io;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use hyper_util::client::legacy::connect::Connection;
use tokio::sync::OnceCell;
use tower_service::Service;

use crate::clients::BoxError;

/// By then the pool has handed the first connection to the requests that waited. One that it has not
/// fails, and is tried again.
const HAND_OVER: Duration = Duration::from_millis(500);

/// The connector of one origin. Further connections wait for the first one's handshake.
#[derive(Clone)]
pub(crate) struct FirstConnection<S> {
    connector: S,
    is_http2: Arc<OnceCell<bool>>,
}

impl<S> FirstConnection<S> {
    pub(crate) fn new(connector: S) -> Self {
        Self { connector, is_http2: Arc::default() }
    }
}

impl<S, Target> Service<Target> for FirstConnection<S>
where
    S: Service<Target, Response: Connection + Send, Error = BoxError, Future: Send + 'static>,
{
    type Response = S::Response;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<S::Response, BoxError>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        self.connector.poll_ready(context)
    }

    fn call(&mut self, target: Target) -> Self::Future {
        let mut connecting = Box::pin(self.connector.call(target));
        if self.is_http2.initialized() {
            return connecting;
        }
        let is_http2 = Arc::clone(&self.is_http2);
        Box::pin(async move {
            let mut own = None;
            let go_first = async {
                let outcome = own.insert((&mut connecting).await);
                outcome.as_ref().is_ok_and(|stream| stream.connected().is_negotiated_h2())
            };
            let is_shared = *is_http2.get_or_init(move || go_first).await;
            if let Some(outcome) = own {
                return outcome;
            }
            if !is_shared {
                return connecting.await;
            }
            tokio::time::sleep(HAND_OVER).await;
            Err(io::Error::from(io::ErrorKind::ConnectionAborted).into())
        })
    }
}
