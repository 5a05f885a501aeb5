//! A question on the wire, in the older form of elicitation and the current one.

use rmcp::RoleServer;
use rmcp::model::{
    BooleanSchema, CallToolRequestParams, ClientResult, ElicitRequest, ElicitRequestParams,
    ElicitResult, ElicitationAction, ElicitationSchema, InputRequest, InputRequiredResult,
    PrimitiveSchemaDefinition, ProtocolVersion, ServerRequest,
};
use rmcp::service::RequestContext;
use serde::Deserialize as _;
use skillfetch_lib::Decision;

use crate::person::Prompt;

/// The form's one field. A client that accepts forms unseen leaves it unticked, which is a no.
const FIELD: &str = "approve";
/// The name of the one request in an input-required result.
const REQUEST: &str = "consent";

/// Whether the client shows forms. One that names no mode predates the modes, and does.
pub(crate) fn is_supported(context: &RequestContext<RoleServer>) -> bool {
    let modes = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    modes.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

/// Whether the server may send requests and notifications of its own accord.
pub(crate) fn is_older_protocol(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_none_or(|version| version < ProtocolVersion::V_2026_07_28)
}

/// The older form: the server sends a request and waits.
pub(crate) async fn ask(form: ElicitRequest, context: &RequestContext<RoleServer>) -> Decision {
    match context.peer.send_request(ServerRequest::ElicitRequest(form)).await {
        Ok(ClientResult::ElicitResult(result)) => decision(&result),
        _ => Decision::Decline,
    }
}

/// The current form: the client is to repeat its call, with the answer and `state`.
pub(crate) fn input_required(form: ElicitRequest, state: String) -> InputRequiredResult {
    let requests = [(REQUEST.to_owned(), InputRequest::Elicitation(form))];
    InputRequiredResult::new(Some(requests.into()), Some(state))
}

/// The answer that a repeated call carries.
pub(crate) fn answer_in(retry: &CallToolRequestParams) -> Decision {
    let response = retry.input_responses.as_ref().and_then(|responses| responses.get(REQUEST));
    let result = response.and_then(|response| ElicitResult::deserialize(response).ok());
    result.as_ref().map_or(Decision::Decline, decision)
}

pub(crate) fn form(prompt: &Prompt) -> ElicitRequest {
    let tick_box = BooleanSchema::new().title(prompt.label).with_default(false);
    let fields = [(FIELD.to_owned(), PrimitiveSchemaDefinition::Boolean(tick_box))];
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: prompt.message.clone(),
        requested_schema: ElicitationSchema::new(fields.into())
            .with_required(vec![FIELD.to_owned()]),
    })
}

fn decision(result: &ElicitResult) -> Decision {
    let tick = result.content.as_ref().and_then(|content| content.get(FIELD)?.as_bool());
    match (&result.action, tick) {
        (ElicitationAction::Accept, Some(true)) => Decision::Approve,
        _ => Decision::Decline,
    }
}
