//! Standard input and output, with an answer to each line that is no request. rmcp passes over one
//! that is no JSON and answers the others without their id, so the client would wait for ever.

use std::io;

use rmcp::model::{ClientJsonRpcMessage, ErrorCode};
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde_json::{Value, json};
use tokio::io::{
    AsyncBufReadExt as _, AsyncReadExt as _, AsyncWriteExt as _, BufReader, DuplexStream, Stdout,
    duplex,
};
use tokio::sync::Mutex;

const PIPE_BYTES: usize = 64 << 10;

/// Runs `session` on a pair of pipes that are relayed line by line, until all it wrote is out.
pub(crate) async fn serve<Work: Future>(
    session: impl FnOnce((DuplexStream, DuplexStream)) -> Work,
) -> Work::Output {
    let ((to_session, input), (output, from_session)) = (duplex(PIPE_BYTES), duplex(PIPE_BYTES));
    let stdout = Mutex::new(tokio::io::stdout());
    // A relay that fails closes its pipe, and that is how the session learns of it.
    let reading = async {
        drop(relay_input(to_session, &stdout).await);
        std::future::pending().await
    };
    let serving =
        async { tokio::join!(session((input, output)), relay_output(from_session, &stdout)).0 };
    tokio::select! {
        outcome = serving => outcome,
        never = reading => never,
    }
}

async fn relay_input(mut session: DuplexStream, stdout: &Mutex<Stdout>) -> io::Result<()> {
    let mut stdin = BufReader::new(tokio::io::stdin());
    let (mut starts_line, mut is_answered) = (true, false);
    loop {
        let mut part = Vec::new();
        (&mut stdin).take(DEFAULT_MAX_LINE_LENGTH as u64).read_until(b'\n', &mut part).await?;
        if part.is_empty() {
            return Ok(());
        }
        let ends_line = part.ends_with(b"\n") || part.len() < DEFAULT_MAX_LINE_LENGTH;
        if starts_line {
            let answer = refusal(&part, ends_line);
            is_answered = answer.is_some();
            if let Some(answer) = answer {
                write_line(stdout, format!("{answer}\n").as_bytes()).await?;
            }
        }
        // A request that is too long goes on in parts, so that rmcp can refuse it by its id.
        if !is_answered {
            session.write_all(&part).await?;
        }
        starts_line = ends_line;
    }
}

/// The answer to a line that starts with `part`, if that cannot be JSON or is a malformed request.
fn refusal(part: &[u8], is_whole: bool) -> Option<Value> {
    let text = part.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(part).trim_ascii_end();
    let cause = match serde_json::from_slice::<Value>(text) {
        Ok(message) => return invalid_request(&message, text),
        Err(cause) => cause,
    };
    let error = json!({"code": ErrorCode::PARSE_ERROR, "message": format!("Parse error: {cause}")});
    (!text.is_empty() && (is_whole || !cause.is_eof()))
        .then(|| json!({"jsonrpc": "2.0", "id": null, "error": error}))
}

fn invalid_request(message: &Value, text: &[u8]) -> Option<Value> {
    let id = message.get("id").filter(|id| id.is_string() || id.is_number())?;
    // The id of a response is one of ours, and the client waits for no answer to it.
    let is_response = message.get("result").or(message.get("error")).is_some();
    let error = json!({"code": ErrorCode::INVALID_REQUEST, "message": "Invalid request"});
    (!is_response && serde_json::from_slice::<ClientJsonRpcMessage>(text).is_err())
        .then(|| json!({"jsonrpc": "2.0", "id": id, "error": error}))
}

async fn relay_output(session: DuplexStream, stdout: &Mutex<Stdout>) -> io::Result<()> {
    let mut session = BufReader::new(session);
    loop {
        let mut line = Vec::new();
        if session.read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        write_line(stdout, &line).await?;
    }
}

async fn write_line(stdout: &Mutex<Stdout>, line: &[u8]) -> io::Result<()> {
    let mut stdout = stdout.lock().await;
    stdout.write_all(line).await?;
    stdout.flush().await
}
