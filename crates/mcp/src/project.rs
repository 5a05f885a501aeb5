//! Which project is served. A client may start the server anywhere, and name the project as a root.

#![expect(deprecated, reason = "roots are deprecated, but clients still name the project by them")]

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    InputRequest, InputRequiredResult, InputResponses, ListRootsRequest, ListRootsResult,
};
use rmcp::service::RequestContext;
use serde::Deserialize as _;
use skillfetch_lib::{Client, Result, Url};
use tokio::sync::Mutex;

use crate::elicitation::is_older_protocol;
use crate::notify::notify;
use crate::text::line;

/// The name of the request for the roots in an input-required result, and that result's state.
const ROOTS: &str = "roots";
/// A client that declares roots and does not tell them must not stop the server.
const PATIENCE: Duration = Duration::from_secs(5);
/// How long each later request looks for the answer.
const GLANCE: Duration = Duration::from_millis(100);

const UNTOLD: &str = "the client has not told its roots";
const NO_FOLDER: &str = "none of the client's roots is a project's folder on this machine";

/// Makes the library's client for a folder.
pub(crate) type Open = Box<dyn Fn(&Path) -> Result<Client> + Send + Sync>;

type Asking = Pin<Box<dyn Future<Output = Option<ListRootsResult>> + Send>>;

pub(crate) struct Project {
    /// For the folder that the server was started for.
    start: Client,
    /// Without it, the roots are not followed.
    open: Option<Open>,
    roots: Mutex<Roots>,
}

#[derive(Default)]
struct Roots {
    /// What they last led to; `None` until they are known, and once they have changed.
    client: Option<Client>,
    /// A request for them that has had no answer in time, and may still get one.
    overdue: Option<Asking>,
    /// Why the starting folder is served, though it may not be the client's project.
    doubt: Option<&'static str>,
}

impl Project {
    pub(crate) fn new(start: Client, open: Option<Open>) -> Self {
        Self { start, open, roots: Mutex::default() }
    }

    fn follows_roots(&self, context: &RequestContext<RoleServer>) -> bool {
        self.open.is_some() && context.client_capabilities().is_some_and(|can| can.roots.is_some())
    }

    /// The library's client for a request. In the older protocol, this asks for the roots if need be.
    pub(crate) async fn client(&self, context: &RequestContext<RoleServer>) -> Result<Client> {
        let mut roots = self.roots.lock().await;
        if roots.client.is_none() && self.follows_roots(context) && is_older_protocol(context) {
            let (peer, is_late) = (context.peer.clone(), roots.overdue.is_some());
            let mut asking = (roots.overdue.take())
                .unwrap_or_else(|| Box::pin(async move { peer.list_roots().await.ok() }));
            let patience = if is_late { GLANCE } else { PATIENCE };
            if let Ok(answer) = tokio::time::timeout(patience, &mut asking).await {
                if self.follow(answer.as_ref(), &mut roots)? && is_late {
                    notify(&context.peer).await;
                }
            } else {
                (roots.overdue, roots.doubt) = (Some(asking), Some(UNTOLD));
            }
        }
        Ok(roots.client.as_ref().unwrap_or(&self.start).clone())
    }

    /// Whether the client has yet to name its project, so that it may have other skills.
    pub(crate) async fn is_unknown(&self, context: &RequestContext<RoleServer>) -> bool {
        self.follows_roots(context) && self.roots.lock().await.client.is_none()
    }

    /// What the person and the model must know if the project that is served may be the wrong one.
    pub(crate) async fn warning(&self) -> Option<String> {
        let (doubt, folder) = (self.roots.lock().await.doubt?, folder_of(&self.start).display());
        Some(format!(
            "Warning: {doubt}, so the server works from {}. `skillfetch mcp --project DIR` names the project.",
            line(folder)
        ))
    }

    /// Has the roots asked for again.
    pub(crate) async fn forget_roots(&self) {
        *self.roots.lock().await = Roots::default();
    }

    /// The current protocol lets only a call of a tool or a prompt ask for the roots, and tells of no
    /// change. So each new call, which has no `state` yet, gets this answer first.
    pub(crate) fn ask_for_roots(
        &self,
        state: Option<&str>,
        context: &RequestContext<RoleServer>,
    ) -> Option<InputRequiredResult> {
        let request = (ROOTS.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()));
        (state.is_none() && self.follows_roots(context) && !is_older_protocol(context))
            .then(|| InputRequiredResult::new(Some([request].into()), Some(ROOTS.to_owned())))
    }

    /// Takes the roots out of a call that is repeated with them, and tells whether they lead to
    /// another project.
    pub(crate) async fn take_roots(
        &self,
        state: &mut Option<String>,
        responses: Option<&InputResponses>,
    ) -> Result<bool> {
        if state.take_if(|state| state == ROOTS).is_none() {
            return Ok(false);
        }
        let answer = responses.and_then(|responses| responses.get(ROOTS));
        let answer = answer.and_then(|answer| ListRootsResult::deserialize(answer).ok());
        self.follow(answer.as_ref(), &mut *self.roots.lock().await)
    }

    /// Goes to the starting folder if that lies in one of the roots, and else to the first root. One
    /// that is no folder here, or is `/`, does not count. Tells whether that is another folder than before.
    fn follow(&self, answer: Option<&ListRootsResult>, roots: &mut Roots) -> Result<bool> {
        let folders: Vec<PathBuf> = (answer.iter().flat_map(|answer| &answer.roots))
            .filter_map(|root| Url::parse(&root.uri).ok().filter(|url| url.scheme() == "file"))
            .filter_map(|url| dunce::canonicalize(url.to_file_path().ok()?).ok())
            .filter(|folder| folder.is_dir() && folder.parent().is_some())
            .collect();
        let has_start = folders.iter().any(|root| folder_of(&self.start).starts_with(root));
        let last = roots.client.as_ref().unwrap_or(&self.start);
        let client = match self.open.as_ref().zip(folders.first()).filter(|_| !has_start) {
            None => self.start.clone(),
            Some((_, first)) if folder_of(last) == first => last.clone(),
            Some((open, first)) => open(first)?,
        };
        let has_moved = folder_of(&client) != folder_of(last);
        let doubt = match answer {
            None => Some(UNTOLD),
            Some(answer) => (folders.is_empty() && !answer.roots.is_empty()).then_some(NO_FOLDER),
        };
        *roots = Roots { client: Some(client), overdue: None, doubt };
        Ok(has_moved)
    }
}

fn folder_of(client: &Client) -> &Path {
    client.environment().current_dir()
}
