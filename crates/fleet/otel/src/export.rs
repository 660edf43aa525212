//! Sets up OpenTelemetry's SDK: one set of instruments, read by Prometheus and pushed by OTLP.

use std::io;
use std::time::Duration;

use opentelemetry::trace::TracerProvider;
use opentelemetry::{KeyValue, global};
use opentelemetry_otlp::{ExporterBuildError, MetricExporter, SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::OTelSdkError;
use opentelemetry_sdk::metrics::SdkMeterProvider;
use opentelemetry_sdk::trace::{Sampler, SdkTracerProvider};
use prometheus::Registry;
use tapswarm_protocol::Token;
use tapswarm_telemetry::{EXPORTER, Kind, Recorder, Scale};
use tokio::net::TcpListener;
use tracing_subscriber::Layer;
use uuid::Uuid;

use crate::endpoint;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Also bounds how long a collector that is away can hold up a service's exit, for each signal.
const EXPORT_DEADLINE: Duration = Duration::from_secs(2);

pub struct Settings<'a> {
    /// `coordinator`, `host` or `inference`.
    pub role: &'static str,
    /// `tapswarm-ROLE` if absent.
    pub service_name: Option<&'a str>,
    /// The whole URLs at which OTLP over HTTP is received.
    pub metrics_url: Option<&'a str>,
    pub traces_url: Option<&'a str>,
    /// The share of steps that start a trace.
    pub trace_ratio: f64,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("cannot export by OTLP")]
    Otlp(#[from] ExporterBuildError),
    #[error("cannot keep metrics")]
    Prometheus(#[from] OTelSdkError),
}

/// Dropping it sends what is left.
pub struct Telemetry {
    registry: Registry,
    meters: SdkMeterProvider,
    tracers: Option<SdkTracerProvider>,
}

impl Telemetry {
    /// Must come before any instrument is made: an earlier one records nothing.
    pub fn start(settings: &Settings<'_>) -> Result<Self, StartError> {
        let resource = Resource::builder()
            .with_service_name(
                settings
                    .service_name
                    .map_or_else(|| format!("tapswarm-{}", settings.role), str::to_owned),
            )
            .with_attribute(KeyValue::new("service.version", VERSION))
            .with_attribute(KeyValue::new("service.instance.id", Uuid::now_v7().to_string()))
            .build();
        let registry = Registry::new();
        let scraped = opentelemetry_prometheus::exporter()
            .with_registry(registry.clone())
            .scope_info_enabled(false)
            .without_target_info()
            .build()?;
        let mut meters =
            SdkMeterProvider::builder().with_resource(resource.clone()).with_reader(scraped);
        let mut tracers = None;
        if let Some(url) = settings.metrics_url {
            let metrics = MetricExporter::builder().with_http().with_endpoint(url);
            meters = meters.with_periodic_exporter(metrics.with_timeout(EXPORT_DEADLINE).build()?);
        }
        if let Some(url) = settings.traces_url {
            let spans = SpanExporter::builder().with_http().with_endpoint(url);
            let by_ratio = Box::new(Sampler::TraceIdRatioBased(settings.trace_ratio));
            let provider = SdkTracerProvider::builder()
                .with_resource(resource)
                .with_sampler(Sampler::ParentBased(by_ratio))
                .with_batch_exporter(spans.with_timeout(EXPORT_DEADLINE).build()?);
            tracers = Some(provider.build());
        }
        let meters = meters.build();
        global::set_meter_provider(meters.clone());
        EXPORTER.get_or_init(|| recorder);
        let meter = global::meter("tapswarm");
        let build = meter.u64_gauge("tapswarm_build_info").with_description("Always 1").build();
        build.record(1, &[KeyValue::new("role", settings.role), KeyValue::new("version", VERSION)]);
        Ok(Self { registry, meters, tracers })
    }

    /// Exports `tracing` spans. Absent without a receiver.
    pub fn span_layer(&self) -> Option<Box<dyn Layer<tracing_subscriber::Registry> + Send + Sync>> {
        let layer = tracing_opentelemetry::layer()
            .with_tracer(self.tracers.as_ref()?.tracer("tapswarm"))
            .with_location(false)
            .with_target(false)
            .with_threads(false)
            .with_tracked_inactivity(false);
        Some(layer.boxed())
    }

    /// Serves `/metrics`, `/healthz` and `/readyz` until it is dropped.
    pub fn serve(
        &self,
        listener: TcpListener,
        token: Option<Token>,
    ) -> impl Future<Output = io::Result<()>> + use<> {
        axum::serve(listener, endpoint::routes(self.registry.clone(), token)).into_future()
    }
}

fn recorder(kind: Kind, name: &'static str, help: &'static str) -> Recorder {
    let meter = global::meter("tapswarm");
    let pair = |label: Option<(&'static str, &'static str)>| {
        label.map(|(key, value)| KeyValue::new(key, value))
    };
    match kind {
        Kind::Counter => {
            let counter = meter.u64_counter(name).with_description(help).build();
            Box::new(move |count, label| counter.add(count as u64, pair(label).as_slice()))
        }
        Kind::Gauge => {
            let gauge = meter.f64_gauge(name).with_description(help).build();
            Box::new(move |level, label| gauge.record(level, pair(label).as_slice()))
        }
        Kind::Histogram(scale) => {
            let builder = meter.f64_histogram(name).with_description(help);
            let histogram = builder.with_boundaries(boundaries(scale)).build();
            Box::new(move |value, label| histogram.record(value, pair(label).as_slice()))
        }
    }
}

fn boundaries(scale: Scale) -> Vec<f64> {
    match scale {
        Scale::Brief => {
            vec![0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1., 2.5, 10.]
        }
        Scale::Long => vec![1., 2., 5., 15., 30., 60., 120., 300., 600., 1800., 7200.],
        Scale::Count => (0..=10).map(|power| f64::from(1 << power)).collect(),
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        // The SDK has logged any failure, and the process is about to end.
        let _ = self.tracers.as_ref().map(|tracers| tracers.shutdown_with_timeout(EXPORT_DEADLINE));
        let _ = self.meters.shutdown_with_timeout(EXPORT_DEADLINE);
    }
}
