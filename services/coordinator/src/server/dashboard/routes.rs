//! What is served where, and to whom.

use std::net::IpAddr;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, header};
use axum::middleware::{Next, from_fn_with_state, map_response};
use axum::response::Response;
use axum::routing::{get, post};
use tonic::Status;

use super::{apps, finished, handlers, results};
use crate::server::access::{Gate, Role};
use crate::server::api::Api;
use crate::server::refusal::Refusal;

const MAX_BODY_BYTES: usize = 4096;
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'self'; script-src 'self'; \
    connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'";
/// The report narrows this to the hashes of its own script and style.
const FRAME_POLICY: &str = "sandbox allow-scripts; default-src 'none'; img-src data:; \
    style-src 'unsafe-inline'; script-src 'unsafe-inline'; frame-ancestors 'self'";
const HTML: &str = "text/html; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

macro_rules! asset {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/", $name))
    };
}

const ASSETS: [(&str, &str, &str); 18] = [
    ("/", HTML, asset!("index.html")),
    ("/frame", HTML, asset!("frame.html")),
    ("/report", HTML, asset!("report.html")),
    ("/assets/dashboard.css", "text/css; charset=utf-8", asset!("dashboard.css")),
    ("/assets/apps.js", SCRIPT, asset!("apps.js")),
    ("/assets/campaign.js", SCRIPT, asset!("campaign.js")),
    ("/assets/dom.js", SCRIPT, asset!("dom.js")),
    ("/assets/finding.js", SCRIPT, asset!("finding.js")),
    ("/assets/finished.js", SCRIPT, asset!("finished.js")),
    ("/assets/orders.js", SCRIPT, asset!("orders.js")),
    ("/assets/routes.js", SCRIPT, asset!("routes.js")),
    ("/assets/scrolling.js", SCRIPT, asset!("scrolling.js")),
    ("/assets/fleet.js", SCRIPT, asset!("fleet.js")),
    ("/assets/main.js", SCRIPT, asset!("main.js")),
    ("/assets/parts.js", SCRIPT, asset!("parts.js")),
    ("/assets/rack.js", SCRIPT, asset!("rack.js")),
    ("/assets/report.js", SCRIPT, asset!("report.js")),
    ("/assets/server.js", SCRIPT, asset!("server.js")),
];

/// `is_local` says that the coordinator listens on loopback.
pub(in crate::server) fn routes(api: Api, people: Gate, is_local: bool) -> Router {
    let operators = Gate { roles: &[Role::Operator], ..people.clone() };
    let looking = Router::new()
        .route("/api/fleet", get(handlers::fleet))
        .route("/api/campaigns/{id}", get(handlers::campaign))
        .route("/api/campaigns/{id}/report", get(results::report))
        .route("/api/campaigns/{id}/findings/{name}", get(results::finding))
        .route("/api/campaigns/{id}/files/{*path}", get(results::file))
        .route("/api/finished", get(finished::list))
        .route("/api/apps", get(apps::list))
        .route("/api/apps/{team}/{package}", get(apps::history))
        .route("/api/racks/{host}", get(handlers::rack))
        .route_layer(from_fn_with_state((people, is_local), admit));
    let operating = Router::new()
        .route("/api/cancel", post(handlers::cancel))
        .route("/api/drain", post(handlers::drain))
        .route("/api/remove", post(handlers::remove))
        .route_layer(from_fn_with_state((operators, is_local), admit));
    let mut routes = looking.merge(operating);
    for (path, kind, text) in ASSETS {
        let policy = if path == "/frame" { FRAME_POLICY } else { POLICY };
        let headers = [(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, policy)];
        routes = routes.route(path, get(async move || (headers, text)));
    }
    routes
        .route_layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .route_layer(map_response(add_headers))
        .with_state(api)
}

/// Refuses a request before its body is read.
async fn admit(
    State((gate, is_local)): State<(Gate, bool)>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    // Any site can point a name of its own at loopback, and its visitors' browsers would trust it.
    if is_local && gate.tokens.is_none() && !names_this_machine(&request) {
        let why = "without tokens, open the dashboard at localhost or its IP address";
        return Err(Status::permission_denied(why).into());
    }
    let token = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let caller = gate.admit(token)?;
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

fn names_this_machine(request: &Request) -> bool {
    let header = || Authority::try_from(request.headers().get(header::HOST)?.as_bytes()).ok();
    request.uri().authority().cloned().or_else(header).is_some_and(|named| {
        named.host() == "localhost"
            || named.host().trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
    })
}

async fn add_headers(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    // By this, the page tells the coordinator's answers from a proxy's.
    headers.insert("tapswarm-dashboard", HeaderValue::from_static("1"));
    response
}
