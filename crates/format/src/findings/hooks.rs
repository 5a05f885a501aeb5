//! The actions of hooks, whichever agent's form they have.

use serde_json::Value;

use super::collector::Collector;
use super::json::LineOf;
use super::servers::{is_server, with_arguments};
use super::{FindingKind, reach};
use crate::Digest;
use crate::text::excerpt;

/// Reports each action in `all`, which is a map of events while `event` is only the key `hooks`.
pub(super) fn scan(event: &str, all: &Value, line_of: LineOf<'_>, collector: &mut Collector<'_>) {
    if let Some(events) = all.as_object().filter(|_| event == "hooks" && !is_server(all)) {
        for (event, of_event) in events {
            scan(event, of_event, line_of, collector);
        }
        return;
    }
    let event = excerpt(event, 80);
    for_each_action(all, Conditions::none(), &mut |action| {
        let line = line_of(action.anchor);
        let evidence = match action.conditions.matcher {
            "" | "*" => format!("{event}: {}", action.text),
            matcher => format!("{event} ({}): {}", excerpt(matcher, 80), action.text),
        };
        let identity = format!("{evidence}\n{}", action.conditions.digest);
        collector.add_identified(FindingKind::Hooks, Some(line), &evidence, identity.as_bytes());
        reach_of_hook(action.key, &action.text, line, collector);
    });
}

/// One thing that a hook does.
struct Action<'a> {
    /// `command`, `url`, `prompt`, or empty for a form that we do not know.
    key: &'a str,
    text: String,
    /// A string of the file that shows its line.
    anchor: &'a str,
    conditions: Conditions<'a>,
}

/// What decides when and how an action runs.
#[derive(Clone, Copy)]
struct Conditions<'a> {
    matcher: &'a str,
    /// Of the action's own fields and of those around it, except for other hooks.
    digest: Digest,
}

impl<'a> Conditions<'a> {
    fn none() -> Self {
        Self { matcher: "", digest: Digest::of("") }
    }

    fn inside(self, map: &'a Value) -> Self {
        let fields = map.as_object().into_iter().flatten().filter(|(key, _)| *key != "hooks");
        let mut fields: Vec<_> = fields.map(|(key, value)| format!("{key:?}{value}")).collect();
        fields.sort();
        Self {
            matcher: map.get("matcher").and_then(Value::as_str).unwrap_or(self.matcher),
            digest: Digest::of(format!("{}{}", self.digest, fields.concat())),
        }
    }
}

/// Calls `found` with each action in `hook`. One of a form that we do not know is quoted whole.
fn for_each_action<'a>(
    hook: &'a Value,
    conditions: Conditions<'a>,
    found: &mut dyn FnMut(Action<'a>),
) -> bool {
    let has_known = for_each_known_action(hook, conditions, found);
    let is_group = hook.get("hooks").is_some() && hook.get("type").is_none();
    let first_key = hook.as_object().and_then(|fields| fields.keys().next());
    let Some(anchor) = first_key.filter(|_| !has_known && !is_group) else { return has_known };
    found(Action { key: "", text: hook.to_string(), anchor, conditions });
    true
}

/// Returns whether `hook` has any action.
fn for_each_known_action<'a>(
    hook: &'a Value,
    conditions: Conditions<'a>,
    found: &mut dyn FnMut(Action<'a>),
) -> bool {
    let mut has_action = false;
    for item in hook.as_array().into_iter().flatten() {
        has_action |= for_each_action(item, conditions, found);
    }
    let Some(fields) = hook.as_object() else { return has_action };
    let conditions = conditions.inside(hook);
    for (key, value) in fields {
        let (key, text, anchor) = match (key.as_str(), value) {
            ("command" | "bash" | "powershell", Value::String(text)) => {
                ("command", with_arguments(text, hook), text)
            }
            (key @ ("url" | "prompt"), Value::String(text)) => (key, text.clone(), text),
            _ => {
                has_action |= for_each_known_action(value, conditions, found);
                continue;
            }
        };
        found(Action { key, text, anchor, conditions });
        has_action = true;
    }
    has_action
}

/// What `hooks` do, each with the key of its [`Action`].
pub(super) fn hook_actions(hooks: &Value) -> Vec<(&str, String)> {
    let mut actions = Vec::new();
    for_each_known_action(hooks, Conditions::none(), &mut |it| actions.push((it.key, it.text)));
    actions
}

pub(super) fn reach_of_hook(key: &str, text: &str, line: usize, collector: &mut Collector<'_>) {
    match key {
        "command" => reach::scan_command(text, line, collector),
        "url" => reach::scan_address(text, line, collector),
        _ => {}
    }
}
