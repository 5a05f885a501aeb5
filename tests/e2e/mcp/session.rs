//! A client whose JSON-RPC is written by hand.

use std::process::Command;

use serde_json::{Value, json};
use skillfetch_testkit::{Home, Site};

use super::{Pipe, assert_succeeds, yes};

pub(super) const INVALID_PARAMS: i32 = -32602;

/// A client of the current protocol, which can ask.
pub(super) struct Session {
    pub(super) pipe: Pipe,
    last_id: u32,
}

impl Session {
    pub(super) fn start(home: &Home, flags: &str) -> Self {
        Self::of(home.command(&format!("mcp {flags}")))
    }

    pub(super) fn of(command: Command) -> Self {
        Self { pipe: Pipe::open(command), last_id: 0 }
    }

    pub(super) fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        self.pipe.receive()
    }

    pub(super) fn send(&mut self, method: &str, mut params: Value) {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
        });
        self.last_id += 1;
        let id = self.last_id;
        self.pipe.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
    }

    pub(super) fn call(&mut self, call: &Value) -> Value {
        self.request("tools/call", call.clone())["result"].take()
    }

    /// Repeats `call` with an answer to the question that `asked` holds.
    pub(super) fn answer(&mut self, call: &Value, asked: &Value, answer: &Value) -> Value {
        let mut retry = call.clone();
        retry["requestState"] = asked["requestState"].clone();
        retry["inputResponses"] = json!({"consent": answer});
        self.request("tools/call", retry)
    }

    /// Says yes to the one question of `call`, and gives that question.
    #[track_caller]
    pub(super) fn approve(&mut self, call: &Value) -> Value {
        let asked = self.call(call);
        assert!(question(&asked).is_string(), "{asked:#}");
        assert_succeeds(&self.answer(call, &asked, &yes())["result"], &[]);
        question(&asked).clone()
    }
}

pub(super) fn discover(source: &str) -> Value {
    json!({"name": "discover_skills", "arguments": {"source": source}})
}

pub(super) fn install(site: &Site, name: &str) -> Value {
    json!({"name": "install_skill", "arguments": {"source": site.origin(), "name": name}})
}

pub(super) fn question(asked: &Value) -> &Value {
    &asked["inputRequests"]["consent"]["params"]["message"]
}

pub(super) fn tool(name: &str, arguments: &Value) -> Value {
    json!({"name": name, "arguments": arguments})
}

pub(super) fn propose(name: &str, instructions: &str) -> Value {
    let draft = json!({"name": name, "description": "Use: always.", "instructions": instructions});
    tool("propose_skill", &draft)
}
