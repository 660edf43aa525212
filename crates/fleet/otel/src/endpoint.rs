//! `/metrics` and the two probes.

use std::time::Instant;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use prometheus::{Registry, TEXT_FORMAT, TextEncoder};
use tapswarm_protocol::Token;
use tapswarm_telemetry::VITALS;

pub(crate) fn routes(registry: Registry, token: Option<Token>) -> Router {
    let metrics = async move |headers: HeaderMap| {
        if token.is_some() && bearer(&headers) != token {
            let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
            return (StatusCode::UNAUTHORIZED, challenge, "this needs the metrics token\n")
                .into_response();
        }
        match TextEncoder::new().encode_to_string(&registry.gather()) {
            Ok(text) => ([(header::CONTENT_TYPE, TEXT_FORMAT)], text).into_response(),
            Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
        }
    };
    Router::new()
        .route("/metrics", get(metrics))
        .route("/healthz", get(async || verdict(VITALS.lock().is_alive(Instant::now()), "hung\n")))
        .route(
            "/readyz",
            get(async || verdict(VITALS.lock().is_ready(Instant::now()), "not ready\n")),
        )
}

fn bearer(headers: &HeaderMap) -> Option<Token> {
    Token::presented(headers.get(header::AUTHORIZATION)?.to_str().ok()?)
}

fn verdict(is_well: bool, otherwise: &'static str) -> Response {
    if is_well {
        "ok\n".into_response()
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, otherwise).into_response()
    }
}
