//! A worker's path (decode, cache, ONNX Runtime, encode) on the requests that a broker holds.
//!
//! Arguments: the broker, the topics' prefix, ONNX Runtime's library, and a file for sample maps.
//! Prints JSON.

use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use bytes::Bytes;
use prost::Message as _;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::{ClientConfig, Message as _, Offset, TopicPartitionList};
use serde_json::{Value, json};
use tapswarm_core::ModelName;
use tapswarm_inference::{OnnxRuntime, Provider, Responder};
use tapswarm_kafka::wire::{self, InferenceRequest};
use tapswarm_mubot::features::Sketch;
use tapswarm_mubot::{Models, Request};

const ROUNDS: usize = 3;
const FULL_BATCH: usize = 64;
/// Each costs about a millisecond.
const NEW_SCREENS: usize = 640;
const SAMPLES: usize = 64;
const PATIENCE: Duration = Duration::from_secs(30);

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [broker, prefix, library, maps, ..] = &arguments[..] else { panic!("too few arguments") };
    let runtime = OnnxRuntime::open(Path::new(library), Provider::Cpu).expect("the library loads");
    let recorded = recorded(broker, &format!("{prefix}.requests"));
    let samples = recorded.iter().step_by(recorded.len() / SAMPLES).take(SAMPLES);
    let cells = samples.flat_map(|it| &it.sketches).flat_map(|it| it.draw());
    fs::write(maps, cells.flat_map(f32::to_le_bytes).collect::<Vec<_>>()).expect("it is writable");

    let (novel, plain) = (novel(&recorded), without_cues(&recorded));
    let figures = json!({
        "new": measure(&runtime, &without_cues(&novel), FULL_BATCH),
        "new_scored": measure(&runtime, &novel, FULL_BATCH),
        "recorded": measure(&runtime, &plain, FULL_BATCH),
        "recorded_scored": measure(&runtime, &recorded, FULL_BATCH),
        "recorded_singly": measure(&runtime, &plain, 1),
    });
    println!("{figures}");
}

/// In the order in which their one host sent them.
fn recorded(broker: &str, topic: &str) -> Vec<Request> {
    let mut config = ClientConfig::new();
    config.set("bootstrap.servers", broker).set("group.id", "bench");
    let consumer: BaseConsumer =
        config.set("enable.auto.commit", "false").create().expect("a client");
    let metadata = consumer.fetch_metadata(Some(topic), PATIENCE).expect("the broker answers");
    let (mut everything, mut count) = (TopicPartitionList::new(), 0);
    for id in metadata.topics()[0].partitions().iter().map(|partition| partition.id()) {
        let (first, end) = consumer.fetch_watermarks(topic, id, PATIENCE).expect("it answers");
        assert_eq!(first, 0, "the broker has deleted requests");
        everything.add_partition_offset(topic, id, Offset::Beginning).expect("a valid offset");
        count += end;
    }
    consumer.assign(&everything).expect("the partitions exist");
    let read = |_| {
        let message = consumer.poll(PATIENCE).expect("a message comes").expect("it is sound");
        InferenceRequest::decode(message.payload().unwrap_or_default()).expect("it is a request")
    };
    let mut requests: Vec<_> = (0..count).map(read).collect();
    requests.sort_by_key(|request| request.id);
    let questions = requests.into_iter().filter_map(|request| request.question);
    questions.map(|it| wire::read_question(&it).expect("it is sound").1).collect()
}

/// A walk on which no screen comes twice: each recorded one gets a block of its own.
fn novel(recorded: &[Request]) -> Vec<Request> {
    let mut history: [Arc<Sketch>; 4] = Default::default();
    let renew = |(index, request): (usize, &Request)| {
        let (left, top) = ((index % 64) as u8, (index / 64) as u8);
        let blocks = request.sketches[3].blocks().iter().copied();
        history[0] = Arc::new(Sketch::from_blocks(blocks.chain([[left, top, left + 9, top + 9]])));
        history.rotate_left(1);
        Request { sketches: history.clone(), ..request.clone() }
    };
    let spread = recorded.iter().step_by(recorded.len() / NEW_SCREENS).take(NEW_SCREENS);
    spread.enumerate().map(renew).collect()
}

/// As a campaign with the paper's network alone asks.
fn without_cues(requests: &[Request]) -> Vec<Request> {
    requests.iter().map(|it| Request { cues: Vec::new(), ..it.clone() }).collect()
}

/// The median of several rounds, each from a cold cache.
fn measure(runtime: &OnnxRuntime, requests: &[Request], batch: usize) -> Value {
    let encode = |request| {
        let question = Some(wire::question(&ModelName::default(), request));
        let sender = vec![0; wire::SENDER_BYTES].into();
        Bytes::from(InferenceRequest { sender, question, ..Default::default() }.encode_to_vec())
    };
    let messages: Vec<_> = requests.iter().map(encode).collect();
    let round = |_| {
        let models = Models::load(&[], |bundle| runtime.start(bundle)).expect("the starter loads");
        let mut responder = Responder::new(models);
        let (before, start) = (responder.counts(), cpu_seconds());
        for batch in messages.chunks(batch) {
            let copies = batch.iter().map(|message| Bytes::copy_from_slice(message));
            black_box(responder.respond(copies, Duration::ZERO));
        }
        let (seconds, counts) = (cpu_seconds() - start, responder.counts());
        assert_eq!(counts.answered, messages.len() as u64);
        (seconds, counts.layouts_computed - before.layouts_computed)
    };
    let mut rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    rounds.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (seconds, computed) = rounds[ROUNDS / 2];
    json!({"requests": messages.len(), "batch": batch, "seconds": seconds, "computed": computed})
}

/// Of this thread, which is the only one that ONNX Runtime computes on.
fn cpu_seconds() -> f64 {
    let figures = fs::read_to_string("/proc/thread-self/schedstat").expect("this is Linux");
    let nanoseconds = figures.split(' ').next().and_then(|it| it.parse::<f64>().ok());
    nanoseconds.expect("the first figure is a number") / 1e9
}
