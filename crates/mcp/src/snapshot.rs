//! The skills are scanned for each request, since the user and other programs change them too.

use skillfetch_lib::catalog::Catalog;
use skillfetch_lib::{Client, Error, ErrorKind, Result};

/// Calls `read` with the skills as they are now, on a thread that may block.
pub(crate) async fn with_catalog<T: Send + 'static>(
    client: &Client,
    read: impl FnOnce(&Catalog) -> T + Send + 'static,
) -> Result<T> {
    let catalog = client.catalog().await?;
    tokio::task::spawn_blocking(move || read(&catalog))
        .await
        .map_err(|cause| Error::new(ErrorKind::Io, cause.to_string()))
}
