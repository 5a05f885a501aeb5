//! How requests reach a git server.

use bytes::Bytes;
use futures_util::future::BoxFuture;
use skillfetch_format::Result;

/// The version of git's protocol that the server chose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// The original protocol, in which the server lists every ref at once.
    V0,
    /// The protocol with the commands `ls-refs` and `fetch`.
    V2,
}

/// Carries whole requests and responses, and holds each response to the limit `download-bytes`.
pub trait Transport: Send {
    /// The server's advertisement. For HTTP that is the body of
    /// `info/refs?service=git-upload-pack`, asked for with `Git-Protocol: version=2`.
    fn connect(&mut self) -> BoxFuture<'_, Result<Bytes>>;

    /// The response to `body`. No request depends on an earlier one.
    fn request(&mut self, body: Bytes, version: Version) -> BoxFuture<'_, Result<Bytes>>;
}
