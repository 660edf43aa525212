//! `/metrics` and the two probes.

use std::str::FromStr;
use std::time::Instant;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use prometheus::{Registry, TEXT_FORMAT, TextEncoder};
use sha2::{Digest, Sha256};

use crate::vitals::VITALS;

const MIN_TOKEN_BYTES: usize = 16;

/// Kept as a digest, so that the time a comparison takes tells nothing about it.
#[derive(Clone, PartialEq, Eq)]
pub struct MetricsToken([u8; 32]);

impl FromStr for MetricsToken {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        if text.len() < MIN_TOKEN_BYTES || !text.bytes().all(|it| it.is_ascii_graphic()) {
            return Err("needs 16 or more printable ASCII characters");
        }
        Ok(Self(Sha256::digest(text).into()))
    }
}

pub(crate) fn routes(registry: Registry, token: Option<MetricsToken>) -> Router {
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

fn bearer(headers: &HeaderMap) -> Option<MetricsToken> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    token.parse().ok().filter(|_| scheme.eq_ignore_ascii_case("bearer"))
}

fn verdict(is_well: bool, otherwise: &'static str) -> Response {
    if is_well {
        "ok\n".into_response()
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, otherwise).into_response()
    }
}
