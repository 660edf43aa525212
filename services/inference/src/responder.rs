//! From a batch of messages to their replies. It knows no broker and no clock.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;
use prost::Message;
use tapswarm_kafka::wire::{self, InferenceReply, InferenceRequest, Outcome};
use tapswarm_mubot::{Models, Predictor, Request};
use tapswarm_otel::{continue_trace, traceparent};
use tapswarm_telemetry::SPANS;
use tracing::field::Empty;
use tracing::{Span, info_span};

use crate::expiry::Expiry;

pub struct Responder {
    models: Models,
    expiry: Expiry,
    counts: Counts,
}

pub struct Reply {
    pub partition: i32,
    pub sender: Bytes,
    pub value: Vec<u8>,
}

/// Since the start. Probes are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub answered: u64,
    pub batches: u64,
    pub expired: u64,
    pub malformed: u64,
    /// For a model or a feature version that is not served.
    pub refused: u64,
    pub failed: u64,
    pub layouts_cached: u64,
    pub layouts_computed: u64,
}

impl Responder {
    pub fn new(models: Models) -> Self {
        Self { models, expiry: Expiry::default(), counts: Counts::default() }
    }

    pub fn counts(&self) -> Counts {
        let caches = || self.models.all().iter().map(Predictor::cache_counts);
        let layouts_cached = caches().map(|cache| cache.hits).sum();
        Counts {
            layouts_cached,
            layouts_computed: caches().map(|cache| cache.misses).sum(),
            ..self.counts
        }
    }

    /// `now` is on any steady clock.
    pub fn respond(
        &mut self,
        messages: impl IntoIterator<Item = Bytes>,
        now: Duration,
    ) -> Vec<Reply> {
        let (mut replies, mut by_version) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for message in messages {
            let Some(asked) = wire::read_request(message) else {
                self.counts.malformed += 1;
                continue;
            };
            let span = continue_trace(&asked.traceparent, || {
                info_span!(
                    target: SPANS,
                    "answer",
                    otel.kind = "consumer",
                    messaging.system = "kafka",
                    messaging.batch.message_count = Empty,
                    expired = Empty,
                )
            });
            if self.expiry.has_expired(&asked, now) {
                span.record("expired", true);
                self.counts.expired += u64::from(asked.question.is_some());
                continue;
            }
            match asked.question.as_ref().map(wire::read_question) {
                None => replies.push(reply(asked, &span, None)),
                Some(Ok((model, request))) => {
                    let version = model.version().map(str::to_owned);
                    by_version.entry(version).or_default().push((asked, span, request));
                }
                Some(Err(outcome)) => {
                    match outcome {
                        Outcome::Refusal(_) => self.counts.refused += 1,
                        _ => self.counts.malformed += 1,
                    }
                    replies.push(reply(asked, &span, Some(outcome)));
                }
            }
        }
        for (version, batch) in by_version {
            let requests: Vec<_> = batch.iter().map(|(.., request)| request).collect();
            let outcomes = self.answer(version.as_deref(), &requests);
            let size = outcomes.len() as i64;
            for ((asked, span, _), outcome) in batch.into_iter().zip(outcomes) {
                span.record("messaging.batch.message_count", size);
                replies.push(reply(asked, &span, Some(outcome)));
            }
        }
        replies
    }

    fn answer(&mut self, version: Option<&str>, requests: &[&Request]) -> Vec<Outcome> {
        let count = requests.len() as u64;
        let outcome = match self.models.select(version).map(|model| model.predict(requests)) {
            Ok(Ok(predictions)) => {
                self.counts.answered += count;
                self.counts.batches += 1;
                return predictions.into_iter().map(wire::answer).collect();
            }
            Ok(Err(error)) => {
                self.counts.failed += count;
                Outcome::Failure(error.to_string())
            }
            Err(error) => {
                self.counts.refused += count;
                Outcome::Refusal(error.to_string())
            }
        };
        vec![outcome; requests.len()]
    }
}

fn reply(asked: InferenceRequest, span: &Span, outcome: Option<Outcome>) -> Reply {
    let value =
        InferenceReply { id: asked.id, outcome, traceparent: traceparent(span) }.encode_to_vec();
    Reply { partition: asked.reply_partition, sender: asked.sender, value }
}
