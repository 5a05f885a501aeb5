//! The protocol's methods.

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, ContentBlock, CustomRequest, CustomResult,
    ErrorCode, GetPromptRequestParams, GetPromptResponse, GetSkillRequestParams, GetSkillResult,
    Implementation, InputRequiredResult, InputResponses, ListPromptsResult, ListResourcesResult,
    ListSkillsResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use skillfetch_lib::catalog::Catalog;
use tokio::sync::watch;

use crate::call::{Call, Step};
use crate::notify::notify;
use crate::person::Prompt;
use crate::project::Project;
use crate::snapshot::with_catalog;
use crate::tools::{Invocation, Tools};
use crate::waiting::WaitingRoom;
use crate::{elicitation, extension, prompts};

pub(crate) const INSTRUCTIONS: &str = "Websites publish Agent Skills: instructions for working with \
    their product. When a task involves a site, call discover_skills to see what it offers, and \
    install_skill for one that the user wants. Installed skills are found with search_skills \
    and read with load_skill. When you have worked out a procedure, or keep meeting the same lesson, \
    offer to keep it with propose_skill. The user reviews and approves each change.";

/// Skills are the user's own, and other programs may change them at any time.
const FRESH_FOR_MS: u64 = 0;

/// The methods whose parameters can be wrong.
const METHODS: [&str; 9] = [
    "initialize",
    "tools/list",
    "tools/call",
    "prompts/list",
    "prompts/get",
    "resources/list",
    "resources/read",
    "skills/list",
    "skills/get",
];

type Context = RequestContext<RoleServer>;

pub(crate) struct Handler {
    project: Project,
    tools: Tools,
    waiting: WaitingRoom<Suspended>,
    changes: watch::Sender<()>,
}

/// A call that has stopped at `prompt`.
struct Suspended {
    invocation: Invocation,
    call: Call,
    prompt: Prompt,
}

impl Handler {
    pub(crate) fn new(project: Project, tools: Tools) -> Self {
        Self { project, tools, waiting: WaitingRoom::new(), changes: watch::Sender::new(()) }
    }

    /// Calls `read` with the skills as they are now.
    async fn read<T: Send + 'static>(
        &self,
        context: &Context,
        read: impl FnOnce(&Catalog) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let client = self.project.client(context).await.map_err(internal)?;
        with_catalog(&client, read).await.map_err(internal)
    }

    /// The request for the roots that a new call gets first. A call that brings them leads to their project.
    async fn settle_project(
        &self,
        state: &mut Option<String>,
        responses: Option<&InputResponses>,
        context: &Context,
    ) -> Result<Option<InputRequiredResult>, ErrorData> {
        let question = self.project.ask_for_roots(state.as_deref(), context);
        if self.project.take_roots(state, responses).await.map_err(internal)? {
            self.announce_change(context).await;
        }
        Ok(question)
    }

    /// Starts a call, or resumes the one that the request's state stands for.
    async fn call_for(
        &self,
        request: &CallToolRequestParams,
        invocation: &Invocation,
        context: &Context,
    ) -> Result<Call, ErrorData> {
        let Some(state) = &request.request_state else {
            let client = self.project.client(context).await.map_err(internal)?;
            return self.tools.start(client, invocation, elicitation::is_supported(context));
        };
        match self.waiting.take(state) {
            Some(suspended) if suspended.invocation == *invocation => {
                suspended.prompt.answer(elicitation::answer_in(request));
                Ok(suspended.call)
            }
            _ => Err(ErrorData::invalid_params(
                "this question has expired, was answered already or belongs to another call; \
                 nothing was done, so call the tool anew",
                None,
            )),
        }
    }

    async fn drive(
        &self,
        mut call: Call,
        invocation: Invocation,
        context: &Context,
    ) -> CallToolResponse {
        let warning = self.project.warning().await;
        loop {
            let mut prompt = match call.advance().await {
                Step::Asks(prompt) => prompt,
                Step::Ends(mut reply) => {
                    if reply.has_changed_skills {
                        self.announce_change(context).await;
                    }
                    reply.result.content.extend(warning.map(ContentBlock::text));
                    return reply.result.into();
                }
            };
            if let Some(warning) = &warning {
                prompt.message = format!("{warning}\n\n{}", prompt.message);
            }
            let form = elicitation::form(&prompt);
            if !elicitation::is_older_protocol(context) {
                let state = self.waiting.admit(Suspended { invocation, call, prompt });
                return elicitation::input_required(form, state).into();
            }
            prompt.answer(elicitation::ask(form, context).await);
        }
    }

    async fn announce_change(&self, context: &Context) {
        self.changes.send_replace(());
        if elicitation::is_older_protocol(context) {
            notify(&context.peer).await;
        }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_tool_list_changed()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_skills()
            .build();
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("skillfetch", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        require_first_page(request)?;
        let client = self.project.client(&context).await.map_err(internal)?;
        let (tools, is_partial) = (self.tools, self.project.is_unknown(&context).await);
        let tools = with_catalog(&client, move |catalog| tools.definitions(catalog, is_partial))
            .await
            .map_err(internal)?;
        Ok(ListToolsResult::with_all_items(tools)
            .with_ttl_ms(FRESH_FOR_MS)
            .with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let (state, responses) = (&mut request.request_state, request.input_responses.as_ref());
        if let Some(question) = self.settle_project(state, responses, &context).await? {
            return Ok(question.into());
        }
        let invocation = Invocation::of(&request);
        let call = self.call_for(&request, &invocation, &context).await?;
        tokio::select! {
            // A yes that arrives right behind a cancellation must find the call dropped.
            biased;
            () = context.ct.cancelled() => Err(internal("the call was cancelled")),
            response = self.drive(call, invocation, &context) => Ok(response),
        }
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(requested.supported_by(&self.get_info().capabilities))
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.changes.subscribe();
        let cancellation = &context.request_context().ct;
        while let Some(Ok(())) = cancellation.run_until_cancelled(changes.changed()).await {
            // The sink refuses the kinds that the client did not subscribe to.
            drop(context.sink().notify_tool_list_changed().await);
            drop(context.sink().notify_resource_list_changed().await);
            drop(context.sink().notify_prompt_list_changed().await);
        }
        Ok(())
    }

    async fn on_roots_list_changed(&self, context: NotificationContext<RoleServer>) {
        self.project.forget_roots().await;
        notify(&context.peer).await;
    }

    /// rmcp takes a request with unreadable parameters for one of an unknown method.
    fn on_custom_request(
        &self,
        CustomRequest { method, .. }: CustomRequest,
        _: Context,
    ) -> impl Future<Output = Result<CustomResult, ErrorData>> + Send + '_ {
        std::future::ready(Err(if METHODS.contains(&method.as_str()) {
            ErrorData::invalid_params(
                format!("the parameters of {method} are missing or wrong"),
                None,
            )
        } else {
            ErrorData::new(ErrorCode::METHOD_NOT_FOUND, method, None)
        }))
    }

    async fn list_prompts(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        require_first_page(request)?;
        Ok(ListPromptsResult::with_all_items(self.read(&context, prompts::list).await?)
            .with_ttl_ms(FRESH_FOR_MS)
            .with_cache_scope(CacheScope::Private))
    }

    async fn get_prompt(
        &self,
        mut request: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let (state, responses) = (&mut request.request_state, request.input_responses.as_ref());
        if let Some(question) = self.settle_project(state, responses, &context).await? {
            return Ok(question.into());
        }
        Ok(self.read(&context, |catalog| prompts::get(catalog, request)).await??.into())
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        require_first_page(request)?;
        let resources = self.read(&context, extension::resources).await?;
        Ok(ListResourcesResult::with_all_items(resources)
            .with_ttl_ms(FRESH_FOR_MS)
            .with_cache_scope(CacheScope::Private))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let contents =
            self.read(&context, move |catalog| extension::read(catalog, &request.uri)).await??;
        Ok(ReadResourceResult::new(vec![contents])
            .with_ttl_ms(FRESH_FOR_MS)
            .with_cache_scope(CacheScope::Private)
            .into())
    }

    async fn list_skills(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListSkillsResult, ErrorData> {
        require_first_page(request)?;
        let skills = self.read(&context, extension::list).await?;
        Ok(skills.with_ttl_ms(FRESH_FOR_MS).with_cache_scope(CacheScope::Private))
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        context: Context,
    ) -> Result<GetSkillResult, ErrorData> {
        let skill =
            self.read(&context, move |catalog| extension::get(catalog, &request.uri)).await??;
        Ok(GetSkillResult::new(skill)
            .with_ttl_ms(FRESH_FOR_MS)
            .with_cache_scope(CacheScope::Private))
    }
}

fn internal(cause: impl std::fmt::Display) -> ErrorData {
    ErrorData::internal_error(cause.to_string(), None)
}

/// Every list comes whole, so no cursor is one of ours.
fn require_first_page(request: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    match request.and_then(|request| request.cursor).filter(|cursor| !cursor.is_empty()) {
        Some(_) => Err(ErrorData::invalid_params("this server gives no cursors", None)),
        None => Ok(()),
    }
}
