//! The agent's protocol: JSON-RPC 2.0 over HTTP, on a stream through adb.
//!
//! Each call opens its own stream. A refused stream then proves that nothing was sent, which a
//! kept one that the agent closed could not.

use std::io;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tapswarm_core::MAX_DUMP_BYTES;
use tapswarm_phone::PhoneError;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;

use super::seam::{DriverError, injection_refusal};
use crate::adb::Device;

pub(super) const PORT: u16 = 9008;
/// A dump or a touch waits several seconds for an app that hangs.
const CALL_DEADLINE: Duration = Duration::from_secs(30);
const GET_DEADLINE: Duration = Duration::from_secs(3);
/// JSON's escapes make a dump longer.
const MAX_RESPONSE_BYTES: u64 = 2 * MAX_DUMP_BYTES as u64;
const MAX_HEADERS: usize = 32;
const MAX_HEAD_BYTES: usize = 16 << 10;
/// After these the agent answers, but can do nothing.
const FATAL: [&str; 3] = ["UiAutomation not connected", "DeadObjectException", "DeadSystem"];

#[derive(Debug, Deserialize)]
struct Reply {
    #[serde(default)]
    result: Value,
    error: Option<Exception>,
}

#[derive(Debug, Deserialize)]
struct Exception {
    /// The class.
    #[serde(default)]
    message: String,
    /// The stack trace.
    #[serde(default)]
    data: Value,
}

pub(super) async fn is_alive(device: &Device) -> bool {
    get(device, "/ping").await.is_some_and(|body| body == b"pong")
}

pub(super) async fn get(device: &Device, path: &str) -> Option<Vec<u8>> {
    let request = format!("GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
    timeout(GET_DEADLINE, exchange(device, &request, &mut false)).await.ok()?.ok()
}

pub(super) async fn call(
    device: &Device,
    method: &str,
    params: Value,
) -> Result<Value, DriverError> {
    let body = ascii_json(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
    let request = format!(
        "POST /jsonrpc/0 HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\
         Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut was_sent = false;
    let reason = match timeout(CALL_DEADLINE, exchange(device, &request, &mut was_sent)).await {
        Ok(Ok(response)) => return interpret(method, &response),
        Ok(Err(error)) if error.kind() == io::ErrorKind::InvalidData => {
            return Err(failed(method, &error.to_string()));
        }
        Ok(Err(_)) if !was_sent => "the agent no longer listens".to_owned(),
        Ok(Err(_)) => format!("the agent died during {method}"),
        Err(_) => format!("the agent hung for {} s in {method}", CALL_DEADLINE.as_secs()),
    };
    device.probe().await?;
    Err(DriverError::Dead { reason, may_have_landed: was_sent })
}

pub(super) fn failed(method: &str, cause: &str) -> DriverError {
    PhoneError::failed(format!("the agent's {method} failed: {cause}")).into()
}

fn interpret(method: &str, response: &[u8]) -> Result<Value, DriverError> {
    let reply: Reply = serde_json::from_str(&String::from_utf8_lossy(response))
        .map_err(|error| failed(method, &format!("its answer is not JSON-RPC ({error})")))?;
    let Some(Exception { message, data }) = reply.error else { return Ok(reply.result) };
    let trace = data.as_str().unwrap_or_default();
    if let Some(sign) = FATAL.iter().find(|sign| message.contains(*sign) || trace.contains(*sign)) {
        let reason = format!("the agent lost its connection to Android ({sign})");
        return Err(DriverError::Dead { reason, may_have_landed: true });
    }
    Err(injection_refusal(trace).map_or_else(|| failed(method, &message), DriverError::Phone))
}

/// The agent's web server decodes a body as ASCII.
fn ascii_json(value: &Value) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    value.to_string().encode_utf16().map(escape).collect()
}

async fn exchange(device: &Device, request: &str, was_sent: &mut bool) -> io::Result<Vec<u8>> {
    let mut stream = device.open(&format!("tcp:{PORT}")).await.map_err(io::Error::other)?;
    *was_sent = true;
    stream.write_all(request.as_bytes()).await?;
    read_body(stream).await
}

/// The agent states the length of every answer that is asked for here.
async fn read_body(mut stream: impl AsyncRead + Unpin) -> io::Result<Vec<u8>> {
    let invalid = |cause: String| io::Error::new(io::ErrorKind::InvalidData, cause);
    let mut bytes = Vec::with_capacity(MAX_HEAD_BYTES);
    let (head_bytes, length) = loop {
        if stream.read_buf(&mut bytes).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        match read_head(&bytes).map_err(invalid)? {
            Some(head) => break head,
            None if bytes.len() < MAX_HEAD_BYTES => {}
            None => return Err(invalid("the HTTP head does not end".to_owned())),
        }
    };
    let mut body = bytes.split_off(head_bytes);
    stream.take(length.saturating_sub(body.len() as u64)).read_to_end(&mut body).await?;
    if (body.len() as u64) < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(body)
}

/// The sizes of the head and of the body, once the head is complete.
fn read_head(bytes: &[u8]) -> Result<Option<(usize, u64)>, String> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut response = httparse::Response::new(&mut headers);
    let parsed = response.parse(bytes).map_err(|error| format!("not HTTP ({error})"))?;
    let httparse::Status::Complete(head_bytes) = parsed else { return Ok(None) };
    if let Some(status) = response.code.filter(|code| *code != 200) {
        return Err(format!("HTTP status {status}"));
    }
    let header =
        response.headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length"));
    match header.and_then(|header| String::from_utf8_lossy(header.value).trim().parse().ok()) {
        Some(length @ ..=MAX_RESPONSE_BYTES) => Ok(Some((head_bytes, length))),
        Some(_) => Err(format!("its answer is larger than {} MiB", MAX_RESPONSE_BYTES >> 20)),
        None => Err("its answer has no length".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[tokio::test]
    async fn a_body_is_whole_or_an_error() {
        // NanoHTTPD puts a space after the status.
        let head = |length: u64| format!("HTTP/1.1 200 OK \r\nContent-Length: {length}\r\n\r\n");
        let split = head(4);
        let (start, end) = split.as_bytes().split_at(20);
        assert_eq!(read_body(start.chain(end).chain(&b"pong"[..])).await.unwrap(), b"pong");
        for (response, kind) in [
            (head(5) + "pong", io::ErrorKind::UnexpectedEof),
            (String::new(), io::ErrorKind::UnexpectedEof),
            (head(MAX_RESPONSE_BYTES + 1), io::ErrorKind::InvalidData),
            ("HTTP/1.1 500 Oops\r\nContent-Length: 0\r\n\r\n".into(), io::ErrorKind::InvalidData),
            (format!("HTTP/1.1 200 OK\r\nA: {}", "a".repeat(1 << 20)), io::ErrorKind::InvalidData),
        ] {
            assert_eq!(read_body(response.as_bytes()).await.unwrap_err().kind(), kind);
        }
    }

    #[test]
    fn exceptions_are_sorted_by_what_helps() {
        let thrown = |class: &str, trace: &str| {
            let reply = json!({"error": {"code": -32001, "message": class, "data": trace}});
            interpret("click", reply.to_string().as_bytes()).unwrap_err()
        };
        assert!(matches!(
            thrown("java.lang.IllegalStateException", "UiAutomation not connected!"),
            DriverError::Dead { may_have_landed: true, .. }
        ));
        assert!(matches!(thrown("android.os.DeadObjectException", ""), DriverError::Dead { .. }));
        assert!(matches!(
            thrown("java.lang.SecurityException", "requires INJECT_EVENTS permission"),
            DriverError::Phone(PhoneError::Refused(_))
        ));
        assert!(matches!(
            thrown("java.lang.StackOverflowError", ""),
            DriverError::Phone(PhoneError::Failed(_))
        ));
    }

    proptest! {
        #![proptest_config(crate::tests::seeded())]
        #[test]
        fn any_text_travels_as_ascii(text: String) {
            let body = ascii_json(&json!([text]));
            prop_assert!(body.is_ascii());
            prop_assert_eq!(serde_json::from_str::<[String; 1]>(&body).unwrap(), [text]);
        }
    }
}
