//! What hosts and workers send to a receiver of OTLP, and what they count.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::routing::post;
use bytes::Bytes;
use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;
use tapswarm_kafka::Cluster;
use tapswarm_testkit::{KafkaBroker, free_port, onnxruntime, project_root, wait_until};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use super::rig::{settings, sole_worker};
use crate::fleet::harness::{Fleet, look_until, text};
use crate::fleet::http::{get, metric};
use crate::support::small_shop;

#[derive(Default)]
struct Received {
    /// With the name of the service that sent each.
    spans: Vec<(String, Span)>,
    metrics: BTreeSet<String>,
}

fn service(resource: Option<Resource>) -> String {
    let mut attributes = resource.unwrap_or_default().attributes.into_iter();
    match attributes.find(|it| it.key == "service.name").and_then(|it| it.value?.value) {
        Some(Value::StringValue(name)) => name,
        other => panic!("the service's name is {other:?}"),
    }
}

fn receive(runtime: &Runtime, port: u16) -> Arc<Mutex<Received>> {
    let received = Arc::<Mutex<Received>>::default();
    let (spans, metrics) = (received.clone(), received.clone());
    let take_spans = async move |body: Bytes| {
        for sent in ExportTraceServiceRequest::decode(body).expect("OTLP").resource_spans {
            let name = service(sent.resource);
            let all = sent.scope_spans.into_iter().flat_map(|scope| scope.spans);
            spans.lock().expect("no panic").spans.extend(all.map(|span| (name.clone(), span)));
        }
    };
    let take_metrics = async move |body: Bytes| {
        let sent = ExportMetricsServiceRequest::decode(body).expect("OTLP").resource_metrics;
        let all = sent.into_iter().flat_map(|it| it.scope_metrics).flat_map(|it| it.metrics);
        metrics.lock().expect("no panic").metrics.extend(all.map(|metric| metric.name));
    };
    let routes = Router::new()
        .route("/v1/traces", post(take_spans))
        .route("/v1/metrics", post(take_metrics));
    let listener = runtime.block_on(TcpListener::bind(("127.0.0.1", port))).expect("a free port");
    runtime.spawn(axum::serve(listener, routes).into_future());
    received
}

/// From the trace's root down to `leaf`, as far as the spans have come.
fn lineage(spans: &[(String, Span)], leaf: &(String, Span)) -> Vec<String> {
    let parent = |(_, child): &&(String, Span)| {
        spans
            .iter()
            .find(|(_, it)| it.trace_id == child.trace_id && it.span_id == child.parent_span_id)
    };
    let upwards = std::iter::successors(Some(leaf), parent);
    let mut names: Vec<_> =
        upwards.map(|(service, span)| format!("{service}: {}", span.name)).collect();
    names.reverse();
    names
}

pub fn one_trace_follows_a_step_to_a_worker_and_back(broker: &KafkaBroker) {
    let (runtime, mut fleet) = (Runtime::new().expect("a runtime"), Fleet::new());
    let [receiver, ports @ ..] = [(); 4].map(|()| free_port());
    let received = receive(&runtime, receiver);
    fleet.desk.write("mines.json", small_shop());
    fleet.desk.export("TAPSWARM_ONNXRUNTIME", onnxruntime().display());
    fleet.desk.export("OTEL_EXPORTER_OTLP_ENDPOINT", format!("http://127.0.0.1:{receiver}"));
    fleet.desk.export("OTEL_METRIC_EXPORT_INTERVAL", 500);
    let [coordinator, host, worker] =
        ports.map(|port| format!("--metrics-listen 127.0.0.1:{port}"));
    let _worker = sole_worker(&fleet.desk, &settings(broker, "traced"), &worker);
    let _coordinator = fleet.coordinator(&coordinator);
    let kafka = format!("--kafka {} --kafka-prefix traced --model-deadline 5s", broker.address());
    let _host = fleet.host("a", 2, &format!("{host} {kafka} --trace-ratio 0.5"));
    let submit =
        "submit --sim mines.json --strategy mubot --phones 2 --steps 200 --throttle 10ms --json";
    let id = text(&fleet.desk.json(submit)["id"]).to_owned();
    fleet.finish(&id);

    let wanted = [
        "tapswarm-host: step",
        "tapswarm-host: model",
        "tapswarm-host: send request",
        "tapswarm-inference: answer",
        "tapswarm-host: receive reply",
    ];
    look_until("a whole trace arrives", || {
        let spans = &received.lock().expect("no panic").spans;
        spans.iter().any(|leaf| lineage(spans, leaf) == wanted).then_some(())
    });
    let questions = metric(ports[1], "tapswarm_model_questions_total").expect("it is exported");
    let model = &fleet.desk.report(&id)["model"];
    assert_eq!(model["decisions"].as_f64(), Some(questions));
    assert_eq!(
        model["without_model"].as_f64(),
        metric(ports[1], "tapswarm_model_missed_deadlines_total")
    );
    let answered = metric(ports[2], "tapswarm_inference_batch_size_sum");
    assert_eq!(
        answered,
        metric(ports[2], r#"tapswarm_inference_requests_total{outcome="answered"}"#)
    );
    let traced = |name| {
        received.lock().expect("no panic").spans.iter().filter(|(_, it)| it.name == name).count()
    };
    assert!(Some(traced("answer") as f64) < answered, "the worker follows the host's sampling");

    // The manual's table, `/metrics` and OTLP all have the same.
    let manual = std::fs::read_to_string(project_root().join("docs/fleet/telemetry.md"))
        .expect("the manual");
    let rows = manual
        .lines()
        .filter_map(|line| line.strip_prefix("| `tapswarm_")?.split(['`', '{']).next());
    let documented: BTreeSet<_> = rows.map(|name| format!("tapswarm_{name}")).collect();
    let pages = ports.map(|port| get(port, "/metrics", None).1).concat();
    let scraped = pages.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next());
    assert_eq!(scraped.map(str::to_owned).collect::<BTreeSet<_>>(), documented);
    let pushed = documented.iter().map(|name| name.trim_end_matches("_total").to_owned()).collect();
    wait_until("every metric is pushed", || received.lock().expect("no panic").metrics == pushed);
}

pub fn lag_counts_what_waits_unread(broker: &KafkaBroker) {
    let cluster = Cluster::connect(settings(broker, "lagging")).expect("the broker is up");
    let reader = cluster.join_workers().expect("the group takes a member");
    let read = || reader.next(Duration::from_millis(100)).is_some();
    wait_until("the reader has joined", || cluster.send_request(3, b"first") && read());
    assert!((0..2000).all(|_| cluster.send_request(3, b"more")));
    // Statistics queue up behind the messages, so the reader must be slow for one to tell of them.
    let mut most = 0;
    wait_until("the backlog shows", || {
        (0..20).for_each(|_| _ = read());
        most = reader.lag().max(most);
        most >= 100
    });
    assert!(most <= 2100, "{most}");
    wait_until("the backlog is gone", || {
        while read() {}
        reader.lag() == 0
    });
}

#[test]
fn opentelemetrys_variables_name_a_service_and_pick_its_signals() {
    let (runtime, mut fleet, port) = (Runtime::new().unwrap(), Fleet::new(), free_port());
    let received = receive(&runtime, port);
    let _coordinator = fleet.coordinator("");
    fleet
        .desk
        .export("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", format!("http://127.0.0.1:{port}/v1/traces"));
    // A host sends what is left as it stops.
    let work = |fleet: &Fleet, name: &str| {
        let mut host = fleet.host(name, 1, "--trace-ratio 1");
        fleet.finish(&fleet.submit(&format!("--steps 10 --triage 0 --label {name}")));
        host.signal("TERM");
        host.wait();
    };
    fleet.desk.export("OTEL_SERVICE_NAME", "named");
    work(&fleet, "a");
    fleet.desk.export("OTEL_SERVICE_NAME", "disabled");
    fleet.desk.export("OTEL_EXPORTER_OTLP_ENDPOINT", format!("http://127.0.0.1:{port}"));
    fleet.desk.export("OTEL_SDK_DISABLED", "TRUE");
    work(&fleet, "b");
    let received = received.lock().unwrap();
    assert_eq!(
        BTreeSet::from_iter(received.spans.iter().map(|it| it.0.as_str())),
        ["named"].into()
    );
    assert!(received.metrics.is_empty(), "{:?}", received.metrics);
}
