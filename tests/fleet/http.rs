//! Plain HTTP to a service on loopback.

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};

/// A client cannot be built without one.
pub fn install_tls_provider() {
    #[expect(deprecated, reason = "it is the provider that the binary uses")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

pub fn request(method: Method, port: u16, path: &str, token: Option<&str>) -> RequestBuilder {
    install_tls_provider();
    let client = Client::builder().no_proxy().tls_certs_only([]).build().expect("a client");
    let request = client.request(method, format!("http://127.0.0.1:{port}{path}"));
    token.into_iter().fold(request, RequestBuilder::bearer_auth)
}

/// The status and the body. The status is 0 if nothing listens.
pub fn answer(request: RequestBuilder) -> (u16, String) {
    let read =
        |it: reqwest::blocking::Response| (it.status().as_u16(), it.text().unwrap_or_default());
    request.send().map(read).unwrap_or_default()
}

pub fn get(port: u16, path: &str, token: Option<&str>) -> (u16, String) {
    answer(request(Method::GET, port, path, token))
}

/// The value of a series on `/metrics`, given as it is written there.
pub fn metric(port: u16, series: &str) -> Option<f64> {
    let page = get(port, "/metrics", None).1;
    page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
}
