//! Takes connections, within limits, and serves HTTP/1.1 and HTTP/2 on each.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use crate::metrics::METRICS;

const PING_EVERY: Duration = Duration::from_secs(20);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Calls that are still open after a shutdown are cut, and their clients go to another coordinator.
const GRACE: Duration = Duration::from_secs(5);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(250);
const BETWEEN_WARNINGS: Duration = Duration::from_secs(10);
const MAX_CALLS_PER_CONNECTION: u32 = 1000;

#[derive(Clone, Copy)]
pub struct ConnectionLimits {
    pub max_open: usize,
    /// How long a connection may have no call under way.
    pub idle_timeout: Duration,
}

#[derive(Clone)]
pub(super) struct Connections {
    pub(super) routes: Router,
    pub(super) tls: Option<TlsAcceptor>,
    pub(super) limits: ConnectionLimits,
    pub(super) shutdown: CancellationToken,
}

/// Counts as one of a connection's calls for as long as it lives.
struct Call(watch::Sender<usize>);

impl Connections {
    pub(super) async fn accept(self, listener: TcpListener) {
        let (this, mut open, mut quiet_until) = (Arc::new(self), JoinSet::new(), Instant::now());
        let mut warn = |limit, words: String| {
            METRICS.refusals.add_to(limit, 1);
            if Instant::now() >= quiet_until {
                quiet_until = Instant::now() + BETWEEN_WARNINGS;
                tracing::warn!("{words}");
            }
        };
        loop {
            METRICS.connections.set(open.len() as f64);
            let accepted = tokio::select! {
                biased;
                () = this.shutdown.cancelled() => break,
                Some(_) = open.join_next() => continue,
                accepted = listener.accept() => accepted,
            };
            match accepted {
                // Closing it sends its client to another coordinator at once.
                Ok(_) if open.len() >= this.limits.max_open => warn(
                    "connections",
                    format!(
                        "turning connections away, since {} are open; --max-connections sets that",
                        open.len()
                    ),
                ),
                Ok((stream, _)) => drop(open.spawn(this.clone().greet(stream))),
                Err(error) if error.kind() == std::io::ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    let advice = "raise the limit on open files, or lower --max-connections";
                    warn("descriptors", format!("cannot accept a connection ({error}); {advice}"));
                    sleep(PAUSE_AFTER_FAILURE).await;
                }
            }
        }
        drop(listener);
        while open.join_next().await.is_some() {}
    }

    async fn greet(self: Arc<Self>, stream: TcpStream) {
        let _ = stream.set_nodelay(true);
        let Some(tls) = &self.tls else { return self.serve(stream).await };
        let handshake = timeout(HANDSHAKE_TIMEOUT, tls.accept(stream));
        if let Some(Ok(Ok(stream))) = self.shutdown.run_until_cancelled(handshake).await {
            self.serve(stream).await;
        }
    }

    async fn serve(&self, stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
        let (calls, mut count) = watch::channel(0);
        let routes = self.routes.clone();
        let service = service_fn(move |request: hyper::Request<Incoming>| {
            let (call, answering) = (Call::begin(&calls), routes.clone().oneshot(request));
            // A stream's call lasts until its last frame, so the body owns it.
            let hold = move |frame| (frame, &call).0;
            async move { Ok::<_, Infallible>(answering.await?.map(|body| body.map_frame(hold))) }
        });
        let mut builder = Builder::new(TokioExecutor::new());
        builder
            .http2()
            .timer(TokioTimer::new())
            .keep_alive_interval(PING_EVERY)
            .max_concurrent_streams(MAX_CALLS_PER_CONNECTION);
        let mut serving = pin!(builder.serve_connection(TokioIo::new(stream), service));
        let idle = async {
            while count.wait_for(|calls| *calls == 0).await.is_ok()
                && timeout(self.limits.idle_timeout, count.changed()).await.is_ok()
            {}
        };
        tokio::select! {
            _ = &mut serving => return,
            _ = self.shutdown.run_until_cancelled(idle) => serving.as_mut().graceful_shutdown(),
        }
        // A call may have begun just now. Only a shutdown cuts it short.
        let calls_ended = count.wait_for(|calls| *calls == 0);
        let patience = async {
            drop(self.shutdown.run_until_cancelled(calls_ended).await);
            sleep(GRACE).await;
        };
        tokio::select! {
            _ = serving => {}
            () = patience => {}
        }
    }
}

impl Call {
    fn begin(calls: &watch::Sender<usize>) -> Self {
        calls.send_modify(|calls| *calls += 1);
        Self(calls.clone())
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.0.send_modify(|calls| *calls -= 1);
    }
}
