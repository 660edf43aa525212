//! HTTP as the agent's NanoHTTPD speaks it.

use std::io;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::time::timeout;

use super::rpc;
use crate::android::DeviceState;

const MAX_HEAD_BYTES: usize = 8192;
const MAX_BODY_BYTES: usize = 4 << 20;
/// After this long in silence, NanoHTTPD hangs up.
const READ_PATIENCE: Duration = Duration::from_secs(5);

struct Head {
    length: usize,
    path: String,
    body_length: usize,
    content_type: String,
    keeps_alive: bool,
}

impl Head {
    /// Absent while more is to come.
    fn parse(bytes: &[u8]) -> io::Result<Option<Self>> {
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        let length = match request.parse(bytes).map_err(io::Error::other)? {
            httparse::Status::Complete(length) if length <= MAX_HEAD_BYTES => length,
            httparse::Status::Partial if bytes.len() < MAX_HEAD_BYTES => return Ok(None),
            _ => return Err(io::Error::other("the head is too long")),
        };
        let header = |name: &str| {
            let found =
                request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
            found.map(|header| String::from_utf8_lossy(header.value).to_lowercase())
        };
        let body_length = header("content-length").map_or(Ok(0), |length| length.parse());
        Ok(Some(Self {
            length,
            path: request.path.and_then(|path| path.split('?').next()).unwrap_or("").to_owned(),
            body_length: (body_length.ok().filter(|length| *length <= MAX_BODY_BYTES))
                .ok_or_else(|| io::Error::other("the body is too long"))?,
            content_type: header("content-type").unwrap_or_default(),
            keeps_alive: request.version == Some(1)
                && header("connection").is_none_or(|value| value != "close"),
        }))
    }

    /// Without a charset, NanoHTTPD reads the body as ASCII and spoils every other byte.
    fn decode(&self, body: &[u8]) -> String {
        if self.content_type.contains("utf-8") {
            return String::from_utf8_lossy(body).into_owned();
        }
        let letter =
            |&byte: &u8| if byte.is_ascii() { byte.into() } else { char::REPLACEMENT_CHARACTER };
        body.iter().map(letter).collect()
    }
}

async fn read_more(socket: &mut DuplexStream, unread: &mut Vec<u8>) -> io::Result<()> {
    match timeout(READ_PATIENCE, socket.read_buf(unread)).await?? {
        0 => Err(io::ErrorKind::UnexpectedEof.into()),
        _ => Ok(()),
    }
}

fn response(status: &str, kind: &str, body: &str, keeps_alive: bool) -> String {
    let connection = if keeps_alive { "keep-alive" } else { "close" };
    format!(
        "HTTP/1.1 {status} \r\nContent-Type: {kind}\r\nConnection: {connection}\r\n\
         Content-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

pub(crate) async fn serve(mut socket: DuplexStream, phone: &DeviceState) -> io::Result<()> {
    let mut unread = Vec::new();
    loop {
        let head = match Head::parse(&unread) {
            Ok(Some(head)) => head,
            Ok(None) => {
                read_more(&mut socket, &mut unread).await?;
                continue;
            }
            Err(error) => {
                let refusal = response(
                    "400 Bad Request",
                    "text/plain",
                    &format!("BAD REQUEST: {error}"),
                    false,
                );
                return socket.write_all(refusal.as_bytes()).await;
            }
        };
        while unread.len() < head.length + head.body_length {
            read_more(&mut socket, &mut unread).await?;
        }
        let request: Vec<_> = unread.drain(..head.length + head.body_length).collect();
        let body = head.decode(&request[head.length..]);
        let (status, kind, answer) = match head.path.as_str() {
            "/ping" => ("200 OK", "text/html", "pong".to_owned()),
            "/stop" => {
                // Stopping closes every connection, this one too, before the answer is out.
                phone.lock().kill_agent();
                return Ok(());
            }
            "/jsonrpc/0" if body.is_empty() || head.content_type.contains("urlencoded") => {
                ("500 Internal Server Error", "text/plain", "Invalid http post data!".to_owned())
            }
            "/jsonrpc/0" => ("200 OK", "application/json", rpc::answer(phone, &body).await),
            _ => ("404 Not Found", "text/plain", "Not Found!!!".to_owned()),
        };
        socket.write_all(response(status, kind, &answer, head.keeps_alive).as_bytes()).await?;
        if !head.keeps_alive {
            return Ok(());
        }
    }
}
