//! A cluster that someone else runs, with its own codecs, policies and limits.

use tapswarm_testkit::{KafkaBroker, onnxruntime, project_root};
use tokio::runtime::Runtime;

use super::operator::Operator;
use super::rig::{Probed, connect, desk, settings, wait_for_an_answer, worker};
use crate::fleet::harness::{Fleet, wait_for_words};

pub fn broker() -> KafkaBroker {
    let settings = "create.topic.policy.class.name=ManagedPolicy\ngroup.max.size=2";
    KafkaBroker::start_with(settings, &[project_root().join("tests/inference/ManagedPolicy.java")])
}

pub fn every_codec_carries_questions_and_answers(broker: &KafkaBroker) {
    let (desk, runtime) = (desk(), Runtime::new().expect("a runtime"));
    let operator = Operator::of(broker);
    let started = ["snappy", "lz4", "gzip", "zstd"].map(|codec| {
        operator.create_topics(codec, codec);
        (codec, worker(&desk, &settings(broker, codec), ""))
    });
    for (codec, mut worker) in started {
        wait_for_words(&mut worker, "reading 1 partitions");
        wait_for_an_answer(&runtime, &*connect(&runtime, settings(broker, codec)));
    }
}

pub fn no_refusal_of_a_topic_stops_a_host(broker: &KafkaBroker) {
    let (mut fleet, operator) = (Fleet::new(), Operator::of(broker));
    fleet.desk.export("TAPSWARM_ONNXRUNTIME", onnxruntime().display());
    let _coordinator = fleet.coordinator("");
    let host = |prefix: &str, words| {
        let kafka = format!("--kafka {} --kafka-prefix {prefix}", broker.address());
        let usual = "--sim mines.json --phones 1 --model-deadline 2s";
        let mut host =
            fleet.desk.spawn(&format!("host --name {prefix} --label {prefix} {usual} {kafka}"));
        wait_for_words(&mut host, words);
        fleet.wait_for_phones(prefix, |phones| phones.len() == 1);
        host
    };
    let minute = "60000";
    host("no-segment", "no-segment.replies uses the cluster's default segment.ms,");
    assert_eq!(operator.setting("no-segment.requests", "retention.ms"), minute);
    host(
        "no-settings",
        "no-settings.replies uses the cluster's default retention.ms and segment.ms,",
    );
    assert_ne!(operator.setting("no-settings.requests", "retention.ms"), minute);

    let mut refused = host("one-partition", "for now: cannot use the topic one-partition.requests");
    operator.create_topics("one-partition", "producer");
    let _worker = worker(&fleet.desk, &settings(broker, "one-partition"), "");
    wait_for_words(&mut refused, "inference workers are answering");
}

/// The group holds two members, and the topic has work for one.
pub fn a_worker_is_ready_once_it_is_in_its_group(broker: &KafkaBroker) {
    let (desk, settings) = (desk(), settings(broker, "crowded"));
    Operator::of(broker).create_topics("crowded", "producer");
    let mut busy = Probed::start(&desk, &settings);
    wait_for_words(&mut busy.process, "reading 1 partitions");
    busy.wait_for_status(200);
    let idle = Probed::start(&desk, &settings);
    idle.wait_for_status(200);
    assert!(!idle.process.output().contains("reading"));

    let mut refused = Probed::start(&desk, &settings);
    wait_for_words(&mut refused.process, "maximum size");
    assert_eq!([refused.status("/healthz"), refused.status("/readyz")], [200, 503]);
    busy.process.signal("TERM");
    refused.wait_for_status(200);
}
