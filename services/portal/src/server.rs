//! The page and its routes. A link's token travels in a header, and so stays out of proxies' logs.

use std::io;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use axum::extract::{DefaultBodyLimit, FromRequestParts, Query, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri, header};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use parking_lot::Mutex;
use serde::Deserialize;
use tapswarm_protocol::CampaignId;
use tapswarm_relay::{Input, Relay};
use tokio::net::TcpListener;
use tokio::sync::Notify;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, interval, timeout_at};

use crate::lobby::{Lobby, Refusal};
use crate::view::View;
use crate::{Key, Ledger, Rules, TesterId};

const MAX_BODY_BYTES: usize = 4096;
const TICK: Duration = Duration::from_secs(1);
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'self'; script-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const ASSETS: [(&str, &str, &str); 5] = [
    ("/", "text/html; charset=utf-8", include_str!("../assets/index.html")),
    ("/portal.css", "text/css", include_str!("../assets/portal.css")),
    ("/link.js", "text/javascript", include_str!("../assets/link.js")),
    ("/phone.js", "text/javascript", include_str!("../assets/phone.js")),
    ("/portal.js", "text/javascript", include_str!("../assets/portal.js")),
];

struct Portal {
    key: Key,
    lobby: Mutex<Lobby>,
    started: Instant,
    has_commands: Notify,
    has_changed: Notify,
}

type Shared = State<Arc<Portal>>;

/// Serves until it is dropped.
pub async fn serve(
    listener: TcpListener,
    key: Key,
    ledger: Ledger,
    rules: Rules,
    relay: Arc<dyn Relay>,
    campaign: CampaignId,
) -> io::Result<()> {
    let lobby = Mutex::new(Lobby::new(rules, unix_time().as_millis() as u64, &ledger.earned));
    let (has_commands, has_changed) = Default::default();
    let portal =
        Arc::new(Portal { key, lobby, started: Instant::now(), has_commands, has_changed });
    let mut routes = Router::new()
        .route("/api/view", get(view))
        .route("/api/join", post(join))
        .route("/api/input", post(input))
        .route("/api/finish", post(finish))
        .route("/api/leave", post(leave))
        .fallback(mend_link)
        .layer(map_response(uncached));
    for (path, kind, text) in ASSETS {
        let headers = [(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, POLICY)];
        routes = routes.route(path, get(move || async move { (headers, text) }));
    }
    let routes = routes.layer(DefaultBodyLimit::max(MAX_BODY_BYTES)).with_state(portal.clone());
    // Failing costs only some delay.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::select! {
        served = axum::serve(listener, routes) => served,
        () = relay_messages(&portal, relay, campaign) => Ok(()),
        () = keep_ledger(&portal, ledger) => Ok(()),
    }
}

/// A browser would keep a refusal such as 410 for ever, and give it to the next link too.
async fn uncached(response: Response) -> impl IntoResponse {
    ([(header::CACHE_CONTROL, "no-store")], response)
}

/// One task sends every command, so that a tester's inputs keep their order.
async fn relay_messages(portal: &Portal, relay: Arc<dyn Relay>, campaign: CampaignId) {
    let (mut statuses, mut ticks) = (relay.statuses(campaign), interval(TICK));
    loop {
        tokio::select! {
            status = statuses.next() => portal.lobby.lock().hear(status, portal.now()),
            _ = ticks.tick() => portal.lobby.lock().tick(portal.now()),
            () = portal.has_commands.notified() => {}
        }
        portal.has_changed.notify_waiters();
        let commands = std::mem::take(&mut portal.lobby.lock().outbox);
        for (fence, command) in commands {
            relay.command(campaign, fence, &command).await;
        }
    }
}

async fn keep_ledger(portal: &Portal, mut ledger: Ledger) {
    loop {
        let changed = portal.has_changed.notified();
        let earned = std::mem::take(&mut portal.lobby.lock().newly_earned);
        if earned.is_empty() {
            changed.await;
        } else {
            ledger.earned.extend(earned);
            let copy = ledger.clone();
            let _ = spawn_blocking(move || copy.save()).await;
        }
    }
}

fn unix_time() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default()
}

impl Portal {
    fn now(&self) -> Duration {
        self.started.elapsed()
    }

    fn change<T>(&self, change: impl FnOnce(&mut Lobby, Duration) -> T) -> T {
        let result = change(&mut self.lobby.lock(), self.now());
        self.has_commands.notify_one();
        result
    }

    fn view(&self, id: TesterId, after: u64) -> Result<Json<View>, Refusal> {
        let mut view = self.lobby.lock().view(id, after, self.now()).ok_or(Refusal::Forged)?;
        view.code = view.has_earned.then(|| self.key.code(id));
        Ok(Json(view))
    }
}

impl FromRequestParts<Arc<Portal>> for TesterId {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, portal: &Arc<Portal>) -> Result<Self, Response> {
        let given = parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let pass = given.and_then(|value| portal.key.read(value.strip_prefix("Bearer ")?));
        let admitted = pass.ok_or(Refusal::Forged).and_then(|pass| {
            let has_expired = pass.expires_unix <= unix_time().as_secs();
            portal.lobby.lock().admit(pass.tester, has_expired, portal.now()).map(|()| pass.tester)
        });
        admitted.map_err(IntoResponse::into_response)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        match self {
            Self::Forged => (
                StatusCode::UNAUTHORIZED,
                "This link is not valid. Check that you copied all of it.",
            ),
            Self::Expired => (StatusCode::GONE, "This link has expired. Ask for a new one."),
            Self::TooFast => {
                (StatusCode::TOO_MANY_REQUESTS, "That was too fast, and did not count.")
            }
            Self::NoPhone => (StatusCode::CONFLICT, "You have no phone at the moment."),
            Self::BadInput => (StatusCode::BAD_REQUEST, "That is not an input."),
        }
        .into_response()
    }
}

#[derive(Deserialize)]
struct Seen {
    after: Option<u64>,
}

/// Answers as soon as there is something new to show, and after a second in any case.
async fn view(
    State(portal): Shared,
    id: TesterId,
    Query(Seen { after }): Query<Seen>,
) -> impl IntoResponse {
    let deadline = Instant::now() + TICK;
    loop {
        let changed = portal.has_changed.notified();
        let view = portal.view(id, after.unwrap_or(0));
        let is_stale = view.as_ref().is_ok_and(|view| Some(view.revision) == after);
        if !is_stale || timeout_at(deadline, changed).await.is_err() {
            break view;
        }
    }
}

async fn join(State(portal): Shared, id: TesterId) {
    portal.change(|lobby, now| lobby.join(id, now));
}

async fn input(State(portal): Shared, id: TesterId, Json(input): Json<Input>) -> impl IntoResponse {
    portal.change(|lobby, now| lobby.input(id, input, now))
}

/// Answers with the code, since the link may not outlast the session.
async fn finish(State(portal): Shared, id: TesterId) -> impl IntoResponse {
    portal.change(|lobby, now| lobby.finish(id, now));
    portal.view(id, 0)
}

async fn leave(State(portal): Shared, id: TesterId) {
    portal.change(|lobby, _| lobby.leave(id));
}

/// A link's `#` is often escaped or dropped on its way, and its token then arrives as a path.
async fn mend_link(State(portal): Shared, uri: Uri) -> Response {
    let Some(token) = portal.key.find_token(&uri.to_string()).map(str::to_owned) else {
        let advice =
            "There is no such page. If you were sent a link, check that you copied all of it.";
        return (StatusCode::NOT_FOUND, advice).into_response();
    };
    // Relative, since a proxy may serve the portal under a prefix.
    let up = "../".repeat(uri.path().matches('/').count().saturating_sub(1));
    Redirect::to(&format!("./{up}#{token}")).into_response()
}
