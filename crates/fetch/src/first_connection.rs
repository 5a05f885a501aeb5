//! One connection for a host that speaks HTTP/2. That shows only in the TLS handshake, so requests
//! that start together would else each open their own.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use hyper_util::client::legacy::connect::Connection;
use tokio::sync::OnceCell;

use crate::clients::BoxError;

/// By then the pool has handed the first connection to the requests that waited. One that it has not
/// fails, and is tried again.
const HAND_OVER: Duration = Duration::from_millis(500);

/// What the first connection to one origin has shown.
#[derive(Clone, Default)]
pub(crate) struct FirstConnection {
    is_http2: Arc<OnceCell<bool>>,
}

impl FirstConnection {
    /// Has `connecting` wait for the first one's handshake, unless it is the first.
    pub(crate) fn in_turn<C: Connection + Send + 'static>(
        &self,
        connecting: impl Future<Output = Result<C, BoxError>> + Send + 'static,
    ) -> BoxFuture<'static, Result<C, BoxError>> {
        let mut connecting = Box::pin(connecting);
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
