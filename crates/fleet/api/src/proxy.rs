//! What a proxy answers in a coordinator's place. Its page would otherwise be read as gRPC.

use tonic::Status;
use tonic::body::Body;
use tonic::codegen::http::{Response, StatusCode, header};

/// What fits a request of 1 MiB, which is nginx's default limit, with room for names and framing.
pub const PROXY_SAFE_BYTES: usize = 768 << 10;
const TOO_LARGE_MARK: &str = "tapswarm-too-large";

pub(crate) type Translation = fn(Response<Body>) -> Response<Body>;

pub(crate) fn translate(response: Response<Body>) -> Response<Body> {
    let kind = response.headers().get(header::CONTENT_TYPE);
    if response.status() == StatusCode::PAYLOAD_TOO_LARGE {
        let mut refusal = Status::resource_exhausted(
            "a proxy in front of the coordinator refuses a request of this size (HTTP 413); \
             raise its limit, which in nginx is client_max_body_size",
        );
        refusal.metadata_mut().insert(TOO_LARGE_MARK, 1.into());
        refusal.into_http()
    } else if kind.is_some_and(|kind| !kind.as_bytes().starts_with(b"application/grpc")) {
        let why = format!("a proxy or a web server answered with HTTP {}", response.status());
        Status::unavailable(why).into_http()
    } else {
        response
    }
}

pub fn is_too_large_for_proxy(status: &Status) -> bool {
    status.metadata().contains_key(TOO_LARGE_MARK)
}
