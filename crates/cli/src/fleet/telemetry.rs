//! How a service is watched: its log, metrics, traces and probes.

use std::io;
use std::net::SocketAddr;
use std::sync::atomic::Ordering;

use anyhow::Context;
use tapswarm_otel::{Settings, Telemetry};
use tapswarm_protocol::Token;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tonic::transport::Uri;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{Layer, Registry, fmt, registry};

use super::common::until_stopped;
use crate::exit::{Exit, Failure, OrFailure};
use crate::runtime::{Clock, socket_address};
use crate::terminal;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Telemetry")]
pub struct TelemetryArgs {
    /// Serve /metrics, /healthz and /readyz here, over plain HTTP
    #[arg(long, value_name = "ADDR", env = "TAPSWARM_METRICS_LISTEN", value_parser = socket_address)]
    metrics_listen: Option<SocketAddr>,
    /// The bearer token that /metrics needs. Other users can read flags, so prefer the variable
    #[arg(long, value_name = "TOKEN", env = "TAPSWARM_METRICS_TOKEN", hide_env_values = true)]
    metrics_token: Option<String>,
    /// Without a token, let anyone who can connect read /metrics
    #[arg(long, env = "TAPSWARM_ALLOW_ANONYMOUS_METRICS")]
    allow_anonymous_metrics: bool,
    /// Send metrics and traces to this receiver of OTLP over HTTP, such as http://collector:4318
    #[arg(long, value_name = "URL", env = "OTEL_EXPORTER_OTLP_ENDPOINT", hide_env_values = true)]
    otlp_endpoint: Option<String>,
    /// How the log is written
    #[arg(long, value_name = "FORMAT", env = "TAPSWARM_LOG_FORMAT", default_value = "text")]
    log_format: LogFormat,
}

impl TelemetryArgs {
    /// Runs a service as [`until_stopped`] does. `trace_ratio` is the share of its steps to trace.
    pub fn run<F: Future<Output = Result<(), Failure>>>(
        &self,
        role: &'static str,
        trace_ratio: f64,
        service: impl FnOnce(CancellationToken) -> F,
    ) -> Result<Exit, Failure> {
        let telemetry = self.otlp_endpoint().and_then(|otlp_endpoint| {
            Telemetry::start(&Settings { role, otlp_endpoint, trace_ratio }).or_bad_input()
        });
        let spans = telemetry.as_ref().ok().and_then(Telemetry::span_layer);
        start_log(self.log_format, spans);
        let (telemetry, token) = (telemetry?, self.token()?);
        Clock::Real.block_on(async {
            if let Some(address) = self.metrics_listen {
                let listener = TcpListener::bind(address).await;
                let listener = listener
                    .with_context(|| format!("cannot serve metrics on {address}"))
                    .or_trouble()?;
                tracing::info!("serving metrics on {}", listener.local_addr().or_trouble()?);
                tokio::spawn(telemetry.serve(listener, token));
            }
            until_stopped(service).await
        })
    }

    fn otlp_endpoint(&self) -> Result<Option<&str>, Failure> {
        let is_http = |url: &str| {
            url.parse::<Uri>().is_ok_and(|uri| matches!(uri.scheme_str(), Some("http" | "https")))
        };
        match self.otlp_endpoint.as_deref().filter(|url| !url.is_empty()) {
            // It is not repeated, since a URL may hold a password.
            Some(url) if !is_http(url) => Err(Failure::bad_input(
                "--otlp-endpoint takes a URL, such as http://collector:4318",
            )),
            url => Ok(url),
        }
    }

    fn token(&self) -> Result<Option<Token>, Failure> {
        if let Some(text) = self.metrics_token.as_deref().filter(|text| !text.is_empty()) {
            let flawed = |why| Failure::bad_input(format!("--metrics-token {why}"));
            return text.parse().map(Some).map_err(flawed);
        }
        match self.metrics_listen.filter(|address| !address.ip().to_canonical().is_loopback()) {
            Some(address) if !self.allow_anonymous_metrics => Err(Failure::bad_input(format!(
                "anyone who reaches {address} could read the metrics; set TAPSWARM_METRICS_TOKEN, \
                 or give --allow-anonymous-metrics on a network that you trust"
            ))),
            _ => Ok(None),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum LogFormat {
    Text,
    /// One object on each line
    Json,
}

type SpanLayer = Box<dyn Layer<Registry> + Send + Sync>;

fn start_log(format: LogFormat, spans: Option<SpanLayer>) {
    let log = fmt::layer().with_writer(io::stderr);
    let log = match format {
        LogFormat::Text => log.with_ansi(terminal::has_colours()).with_target(false).boxed(),
        LogFormat::Json => {
            log.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed()
        }
    };
    terminal::IS_JSON.store(format == LogFormat::Json, Ordering::Relaxed);
    // One filter for both layers. With one each, an entry is lost whenever rdkafka asks for the level.
    let filter = terminal::log_filter("warn,tapswarm=info", spans.is_some());
    registry().with(spans).with(log).with(filter).init();
}
