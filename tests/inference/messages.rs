//! A worker under messages that no host would send, or that come too late.

use std::collections::BTreeMap;
use std::time::Duration;

use prost::Message as _;
use rdkafka::Message as _;
use tapswarm_core::ModelName;
use tapswarm_kafka::Cluster;
use tapswarm_kafka::wire::{self, InferenceRequest, MAX_MESSAGE_BYTES, Outcome, Question};
use tapswarm_testkit::{KafkaBroker, wait_until};

use super::rig::{desk, request, settings, sole_worker};
use crate::support::Finished;

const HOUR_MS: u64 = 3_600_000;

fn asking(id: u64, spoil: impl FnOnce(&mut Question)) -> InferenceRequest {
    let mut question = wire::question(&ModelName::default(), &request(3));
    spoil(&mut question);
    InferenceRequest {
        traceparent: String::new(),
        sender: vec![1; wire::SENDER_BYTES].into(),
        id,
        reply_partition: 0,
        sent_ms: 2 * HOUR_MS,
        patience_ms: 600_000,
        question: Some(question),
    }
}

pub fn bad_and_late_requests_harm_no_others(broker: &KafkaBroker) {
    let (desk, settings) = (desk(), settings(broker, "messages"));
    // The batch is full with the last message below, so all of them share it.
    let worker = sole_worker(&desk, &settings, "--batch-size 9 --batch-wait 1s");
    let cluster = Cluster::connect(settings).expect("the broker is up");
    let reader = cluster.read_replies(0).expect("the topic exists");
    let next = || wire::read_reply(reader.next(Duration::from_millis(1500))?.payload()?);
    let probe = InferenceRequest { question: None, ..asking(0, |_| {}) }.encode_to_vec();
    wait_until("a probe is answered", || cluster.send_request(0, &probe) && next().is_some());

    let requests = [
        InferenceRequest { sent_ms: HOUR_MS, ..asking(1, |_| {}) },
        asking(2, |it| it.cue_numbers = vec![0; MAX_MESSAGE_BYTES].into()),
        asking(3, |it| it.cue_numbers = vec![255; it.cue_numbers.len()].into()),
        asking(4, |it| it.feature_version += 1),
        InferenceRequest { reply_partition: i32::MAX, ..asking(5, |_| {}) },
        asking(6, |_| {}),
    ];
    let cut_short = requests[5].encode_to_vec()[..60].to_vec();
    let garbage = [Vec::new(), b"{\"hello\": 1}".to_vec(), cut_short];
    for value in garbage.into_iter().chain(requests.map(|it| it.encode_to_vec())) {
        assert!(cluster.send_request(0, &value));
    }
    let mut outcomes = BTreeMap::new();
    wait_until("the last request is answered", || {
        outcomes.extend(next().and_then(|reply| Some((reply.id, reply.outcome?))));
        outcomes.contains_key(&6)
    });
    let outcomes = Vec::from_iter(outcomes);
    let [(3, Outcome::Failure(_)), (4, Outcome::Refusal(why)), (6, Outcome::Answer(_))] =
        &outcomes[..]
    else {
        panic!("{outcomes:?}");
    };
    assert!(why.contains("feature version"), "{why}");
    worker.signal("TERM");
    Finished::of(worker)
        .expect(0, &["answered=2 batches=1 expired=1 malformed=5 refused=1 failed=0"]);
}
