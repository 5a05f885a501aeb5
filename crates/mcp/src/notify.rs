//! Announcing a change of the skills.

use rmcp::RoleServer;
use rmcp::service::Peer;

/// Tells a client of the older protocol that its lists are stale. It may have gone, which is no error.
pub(crate) async fn notify(peer: &Peer<RoleServer>) {
    drop(peer.notify_tool_list_changed().await);
    drop(peer.notify_resource_list_changed().await);
    drop(peer.notify_prompt_list_changed().await);
}
