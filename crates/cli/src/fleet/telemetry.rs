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
    /// The bearer token that /metrics needs. Prefer the environment variable, since other users can
    /// see flags
    #[arg(long, value_name = "TOKEN", env = "TAPSWARM_METRICS_TOKEN", hide_env_values = true)]
    metrics_token: Option<String>,
    /// Without a token, let anyone who can connect read /metrics
    #[arg(long, env = "TAPSWARM_ALLOW_ANONYMOUS_METRICS")]
    allow_anonymous_metrics: bool,
    /// Send metrics and traces to this OTLP/HTTP endpoint, such as http://collector:4318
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
        let telemetry = self.start(role, trace_ratio);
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

    fn start(&self, role: &'static str, trace_ratio: f64) -> Result<Telemetry, Failure> {
        let (metrics, traces, name) =
            (self.otlp_url("metrics")?, self.otlp_url("traces")?, variable("OTEL_SERVICE_NAME"));
        let (service_name, metrics_url, traces_url) =
            (name.as_deref(), metrics.as_deref(), traces.as_deref());
        Telemetry::start(&Settings { role, service_name, metrics_url, traces_url, trace_ratio })
            .or_bad_input()
    }

    /// By OpenTelemetry's rules, a signal's own variable is a whole URL, and beats the common one.
    fn otlp_url(&self, signal: &str) -> Result<Option<String>, Failure> {
        let says =
            |name: &str, word| variable(name).is_some_and(|it| it.eq_ignore_ascii_case(word));
        let upper = signal.to_uppercase();
        if says("OTEL_SDK_DISABLED", "true") || says(&format!("OTEL_{upper}_EXPORTER"), "none") {
            return Ok(None);
        }
        let own = format!("OTEL_EXPORTER_OTLP_{upper}_ENDPOINT");
        let (source, url) = match (variable(&own), self.otlp_endpoint.as_deref()) {
            (Some(url), _) => (own.as_str(), url),
            (None, None | Some("")) => return Ok(None),
            (None, Some(base)) => {
                ("--otlp-endpoint", format!("{}/v1/{signal}", base.trim_end_matches('/')))
            }
        };
        if url.parse::<Uri>().is_ok_and(|uri| matches!(uri.scheme_str(), Some("http" | "https"))) {
            return Ok(Some(url));
        }
        // It is not repeated, since a URL may hold a password.
        Err(Failure::bad_input(format!("{source} takes a URL, such as http://collector:4318")))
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

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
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
