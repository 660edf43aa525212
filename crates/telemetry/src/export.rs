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
use tapswarm_fleet::Token;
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
    /// The base URL of a receiver of OTLP over HTTP.
    pub otlp_endpoint: Option<&'a str>,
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
            .with_service_name(format!("tapswarm-{}", settings.role))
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
        if let Some(base) = settings.otlp_endpoint {
            let url = |signal| format!("{}/v1/{signal}", base.trim_end_matches('/'));
            let metrics = MetricExporter::builder().with_http().with_endpoint(url("metrics"));
            meters = meters.with_periodic_exporter(metrics.with_timeout(EXPORT_DEADLINE).build()?);
            let spans = SpanExporter::builder().with_http().with_endpoint(url("traces"));
            let by_ratio = Box::new(Sampler::TraceIdRatioBased(settings.trace_ratio));
            let provider = SdkTracerProvider::builder()
                .with_resource(resource)
                .with_sampler(Sampler::ParentBased(by_ratio))
                .with_batch_exporter(spans.with_timeout(EXPORT_DEADLINE).build()?);
            tracers = Some(provider.build());
        }
        let meters = meters.build();
        global::set_meter_provider(meters.clone());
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

impl Drop for Telemetry {
    fn drop(&mut self) {
        // The SDK has logged any failure, and the process is about to end.
        let _ = self.tracers.as_ref().map(|it| it.shutdown_with_timeout(EXPORT_DEADLINE));
        let _ = self.meters.shutdown_with_timeout(EXPORT_DEADLINE);
    }
}
