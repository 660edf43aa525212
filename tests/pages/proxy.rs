//! An HTTP proxy on loopback that a test can make fail as real ones do.

use std::net::Ipv4Addr;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{Method, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use reqwest::Client;
use tapswarm_testkit::free_port;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::sync::watch;

use crate::fleet::http::install_tls_provider;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fault {
    #[default]
    None,
    /// A POST is passed on, and answered with the error page.
    LostReplies,
    ErrorPage,
    /// Calls of the API wait until this fault ends. Pages and their assets still come.
    SlowApi,
}

pub struct Proxy {
    pub port: u16,
    fault: watch::Sender<Fault>,
    _runtime: Runtime,
}

impl Proxy {
    pub fn to(target: u16) -> Self {
        let (runtime, port) = (Runtime::new().expect("a runtime"), free_port());
        let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, port)));
        let (fault, faults) = watch::channel(Fault::None);
        let answer = move |request: Request| pass_on(request, target, faults.clone());
        let routes = Router::new().fallback(answer);
        runtime.spawn(async { axum::serve(listener.expect("the port is free"), routes).await });
        Self { port, fault, _runtime: runtime }
    }

    pub fn fail(&self, fault: Fault) {
        self.fault.send_replace(fault);
    }
}

async fn pass_on(request: Request, target: u16, mut faults: watch::Receiver<Fault>) -> Response {
    let is_api = request.uri().path().starts_with("/api/");
    let lets_pass = |fault: &Fault| !is_api || *fault != Fault::SlowApi;
    let fault = *faults.wait_for(lets_pass).await.expect("the proxy is running");
    let error =
        (StatusCode::BAD_GATEWAY, Html("<html><h1>502 Bad Gateway</h1></html>")).into_response();
    let (head, body) = request.into_parts();
    install_tls_provider();
    let client = Client::builder().no_proxy().tls_certs_only([]).build().expect("a client");
    let onward =
        client.request(head.method.clone(), format!("http://127.0.0.1:{target}{}", head.uri));
    let body = to_bytes(body, 1 << 20).await.unwrap_or_default();
    let Ok(answer) = onward.headers(head.headers).body(body).send().await else { return error };
    if fault == Fault::ErrorPage || (fault == Fault::LostReplies && head.method == Method::POST) {
        return error;
    }
    let (status, mut headers) = (answer.status(), answer.headers().clone());
    headers.remove("transfer-encoding");
    (status, headers, Body::from(answer.bytes().await.unwrap_or_default())).into_response()
}
