//! Which project is served. A client may start the server anywhere, and name the project as a root.

#![expect(deprecated, reason = "roots are deprecated, but clients still name the project by them")]

use std::path::{Path, PathBuf};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult,
};
use rmcp::service::RequestContext;
use serde::Deserialize as _;
use skillfetch_lib::{Client, Result, Url};
use tokio::sync::Mutex;

use crate::elicitation::is_older_protocol;

/// The name of the request for the roots in an input-required result, and that result's state.
const ROOTS: &str = "roots";
/// A client that declares roots and does not tell them must not stop the server.
const PATIENCE: Duration = Duration::from_secs(5);

/// Makes the library's client for a folder.
pub(crate) type Open = Box<dyn Fn(&Path) -> Result<Client> + Send + Sync>;

pub(crate) struct Project {
    /// For the folder that the server was started for.
    start: Client,
    /// Without it, the roots are not followed.
    open: Option<Open>,
    /// What the roots last led to; `None` until they are known, and once they have changed.
    current: Mutex<Option<Client>>,
}

impl Project {
    pub(crate) fn new(start: Client, open: Option<Open>) -> Self {
        Self { start, open, current: Mutex::default() }
    }

    fn follows_roots(&self, context: &RequestContext<RoleServer>) -> bool {
        self.open.is_some() && context.client_capabilities().is_some_and(|can| can.roots.is_some())
    }

    /// The library's client for a request. In the older protocol, this asks for the roots if need be.
    pub(crate) async fn client(&self, context: &RequestContext<RoleServer>) -> Result<Client> {
        let mut current = self.current.lock().await;
        if current.is_none() && self.follows_roots(context) && is_older_protocol(context) {
            let answer = tokio::time::timeout(PATIENCE, context.peer.list_roots()).await;
            *current =
                Some(self.within(answer.ok().and_then(std::result::Result::ok).as_ref(), None)?);
        }
        Ok(current.as_ref().unwrap_or(&self.start).clone())
    }

    /// Has the roots asked for again.
    pub(crate) async fn forget_roots(&self) {
        *self.current.lock().await = None;
    }

    /// The current protocol lets only a call ask for the roots, and tells of no change. So each new
    /// call gets this answer first.
    pub(crate) fn ask_for_roots(
        &self,
        call: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Option<InputRequiredResult> {
        let request = (ROOTS.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()));
        (call.request_state.is_none() && self.follows_roots(context) && !is_older_protocol(context))
            .then(|| InputRequiredResult::new(Some([request].into()), Some(ROOTS.to_owned())))
    }

    /// Takes the roots out of a `call` that is repeated with them, and tells whether they lead to
    /// another project.
    pub(crate) async fn take_roots(&self, call: &mut CallToolRequestParams) -> Result<bool> {
        if call.request_state.take_if(|state| state == ROOTS).is_none() {
            return Ok(false);
        }
        let answer = call.input_responses.as_ref().and_then(|responses| responses.get(ROOTS));
        let answer = answer.and_then(|answer| ListRootsResult::deserialize(answer).ok());
        let mut current = self.current.lock().await;
        let client = self.within(answer.as_ref(), current.as_ref())?;
        let has_moved = folder_of(&client) != folder_of(current.as_ref().unwrap_or(&self.start));
        *current = Some(client);
        Ok(has_moved)
    }

    /// The client for the starting folder if that lies in one of the roots, and else for the first
    /// root. One that is no folder here, or is `/`, does not count.
    fn within(&self, answer: Option<&ListRootsResult>, last: Option<&Client>) -> Result<Client> {
        let roots = answer.iter().flat_map(|answer| &answer.roots);
        let folders: Vec<PathBuf> = roots
            .filter_map(|root| Url::parse(&root.uri).ok().filter(|url| url.scheme() == "file"))
            .filter_map(|url| url.to_file_path().ok()?.canonicalize().ok())
            .filter(|folder| folder.is_dir() && folder.parent().is_some())
            .collect();
        let has_start = folders.iter().any(|root| folder_of(&self.start).starts_with(root));
        let Some((open, first)) = self.open.as_ref().zip(folders.first()).filter(|_| !has_start)
        else {
            return Ok(self.start.clone());
        };
        last.filter(|last| folder_of(last) == first).cloned().map_or_else(|| open(first), Ok)
    }
}

fn folder_of(client: &Client) -> &Path {
    client.environment().current_dir()
}
