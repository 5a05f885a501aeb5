//! The protocol's methods.

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, GetSkillRequestParams, GetSkillResult,
    Implementation, ListResourcesResult, ListSkillsResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, ServerCapabilities,
    ServerConfig, SubscriptionFilter,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::watch;

use crate::call::{Call, Step};
use crate::person::Prompt;
use crate::snapshot::with_catalog;
use crate::tools::{Invocation, Tools};
use crate::waiting::WaitingRoom;
use crate::{elicitation, extension};

const INSTRUCTIONS: &str = "Websites publish Agent Skills: instructions for working with their \
    product. When a task involves a site, call discover_skills to see what it offers, and \
    install_skill for one that the user wants. The user reviews and approves each install. \
    Installed skills are read with load_skill.";

/// Skills are the user's own, and other programs may change them at any time.
const FRESH_FOR_MS: u64 = 0;

type Context = RequestContext<RoleServer>;

pub(crate) struct Handler {
    tools: Tools,
    waiting: WaitingRoom<Suspended>,
    installs: watch::Sender<()>,
}

/// A call that has stopped at `prompt`.
struct Suspended {
    invocation: Invocation,
    call: Call,
    prompt: Prompt,
}

impl Handler {
    pub(crate) fn new(tools: Tools) -> Self {
        Self { tools, waiting: WaitingRoom::new(), installs: watch::Sender::new(()) }
    }

    /// Starts a call, or resumes the one that the request's state stands for.
    fn call_for(
        &self,
        request: &CallToolRequestParams,
        invocation: &Invocation,
        context: &Context,
    ) -> Result<Call, ErrorData> {
        let Some(state) = &request.request_state else {
            return self.tools.start(invocation, elicitation::is_supported(context));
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
        loop {
            let prompt = match call.advance().await {
                Step::Asks(prompt) => prompt,
                Step::Ends(reply) => {
                    if reply.has_installed {
                        self.announce_install(context).await;
                    }
                    return reply.result.into();
                }
            };
            let form = elicitation::form(&prompt);
            if !elicitation::is_older_protocol(context) {
                let state = self.waiting.admit(Suspended { invocation, call, prompt });
                return elicitation::input_required(form, state).into();
            }
            prompt.answer(elicitation::ask(form, context).await);
        }
    }

    async fn announce_install(&self, context: &Context) {
        self.installs.send_replace(());
        if elicitation::is_older_protocol(context) {
            // The install stands even if the client has gone.
            drop(context.peer.notify_tool_list_changed().await);
            drop(context.peer.notify_resource_list_changed().await);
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
            .enable_skills()
            .build();
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("skillfetch", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        require_first_page(request)?;
        let tools = self.tools.definitions().await.map_err(internal)?;
        Ok(ListToolsResult::with_all_items(tools)
            .with_ttl_ms(FRESH_FOR_MS)
            .with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let invocation = Invocation::of(&request);
        let call = self.call_for(&request, &invocation, &context)?;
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
        let mut installs = self.installs.subscribe();
        let cancellation = &context.request_context().ct;
        while let Some(Ok(())) = cancellation.run_until_cancelled(installs.changed()).await {
            // The sink refuses the kinds that the client did not subscribe to.
            drop(context.sink().notify_tool_list_changed().await);
            drop(context.sink().notify_resource_list_changed().await);
        }
        Ok(())
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        require_first_page(request)?;
        let resources =
            with_catalog(&self.tools.client, extension::resources).await.map_err(internal)?;
        Ok(ListResourcesResult::with_all_items(resources)
            .with_ttl_ms(FRESH_FOR_MS)
            .with_cache_scope(CacheScope::Private))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let contents =
            with_catalog(&self.tools.client, move |catalog| extension::read(catalog, &request.uri))
                .await
                .map_err(internal)??;
        Ok(ReadResourceResult::new(vec![contents])
            .with_ttl_ms(FRESH_FOR_MS)
            .with_cache_scope(CacheScope::Private)
            .into())
    }

    async fn list_skills(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListSkillsResult, ErrorData> {
        require_first_page(request)?;
        let skills = with_catalog(&self.tools.client, extension::list).await.map_err(internal)?;
        Ok(skills.with_ttl_ms(FRESH_FOR_MS).with_cache_scope(CacheScope::Private))
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: Context,
    ) -> Result<GetSkillResult, ErrorData> {
        let skill =
            with_catalog(&self.tools.client, move |catalog| extension::get(catalog, &request.uri))
                .await
                .map_err(internal)??;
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
