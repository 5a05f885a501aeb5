//! Serving the demo site on loopback.

use std::collections::HashMap;
use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;

/// Serves `files` until the program ends, and returns their origin.
pub(super) async fn start(files: HashMap<&'static str, Bytes>) -> io::Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let origin = format!("http://{}", listener.local_addr()?);
    let files = Arc::new(files);
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let files = Arc::clone(&files);
            let service = hyper::service::service_fn(move |request: Request<Incoming>| {
                let file = files.get(request.uri().path()).cloned();
                let response = Response::builder().status(if file.is_some() { 200 } else { 404 });
                std::future::ready(response.body(Full::new(file.unwrap_or_default())))
            });
            tokio::spawn(
                hyper::server::conn::http1::Builder::new()
                    .serve_connection(TokioIo::new(stream), service),
            );
        }
    });
    Ok(origin)
}
