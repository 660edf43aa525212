//! A host's way to the workers.
//!
//! A request that goes unanswered closes its partition. While any is closed, all are probed in the
//! background, and only probes open them. With none open, a phone is told so at once.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use async_trait::async_trait;
use futures::future::join_all;
use parking_lot::Mutex;
use prost::Message as _;
use rdkafka::Message as _;
use tapswarm_api::v1::{InferenceReply, InferenceRequest, Question};
use tapswarm_core::ModelName;
use tapswarm_mubot::{AdviceError, Advisor, Prediction, Request};
use tapswarm_otel::{continue_trace, traceparent};
use tapswarm_telemetry::SPANS;
use tokio::sync::oneshot;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep, timeout};
use tracing::{Span, info_span};
use uuid::Uuid;

use crate::routes::Routes;
use crate::{Cluster, ClusterError, KafkaSettings, Reader, RoundTrips, wire};

const BETWEEN_PROBES: Duration = Duration::from_millis(250);
const NOTICE_END_WITHIN: Duration = Duration::from_millis(500);

pub struct KafkaAdvisor {
    cluster: Cluster,
    sender: Uuid,
    reply_partition: i32,
    deadline: Duration,
    started: Instant,
    next_id: AtomicU64,
    waiting: Mutex<HashMap<u64, oneshot::Sender<InferenceReply>>>,
    routes: Mutex<Routes>,
    round_trips: Mutex<RoundTrips>,
}

/// Also clears up after a phone that is stopped while it waits.
struct Waiting<'a>(&'a KafkaAdvisor, u64);

impl KafkaAdvisor {
    /// Needs a broker, but no worker: they come and go.
    pub async fn connect(
        settings: KafkaSettings,
        deadline: Duration,
    ) -> Result<Arc<Self>, ClusterError> {
        let sender = Uuid::now_v7();
        let connect = move || {
            let cluster = Cluster::connect(settings)?;
            // An id's last bits are random.
            let partition = i32::from(sender.as_u128() as u16) % cluster.replies.partitions;
            Ok::<_, ClusterError>((cluster.read_replies(partition)?, partition, cluster))
        };
        let (reader, reply_partition, cluster) =
            spawn_blocking(connect).await.map_err(std::io::Error::from)??;
        let advisor = Arc::new(Self {
            routes: Mutex::new(Routes::new(cluster.requests.partitions)),
            cluster,
            sender,
            reply_partition,
            deadline,
            started: Instant::now(),
            next_id: AtomicU64::new(0),
            waiting: Mutex::default(),
            round_trips: Mutex::default(),
        });
        let weak = Arc::downgrade(&advisor);
        thread::Builder::new().name("replies".into()).spawn(move || deliver(&reader, &weak))?;
        advisor.probe().await;
        tokio::spawn(keep_probing(Arc::downgrade(&advisor)));
        Ok(advisor)
    }

    pub fn round_trips(&self) -> RoundTrips {
        self.round_trips.lock().clone()
    }

    async fn exchange(&self, partition: i32, question: Option<Question>) -> Option<InferenceReply> {
        let waiting = Waiting(self, self.next_id.fetch_add(1, Ordering::Relaxed));
        let (answer, answered) = oneshot::channel();
        self.waiting.lock().insert(waiting.1, answer);
        // A probe belongs to no step.
        let sending = match Span::current() {
            step if step.is_disabled() || question.is_none() => Span::none(),
            _ => info_span!(
                target: SPANS,
                "send request",
                otel.kind = "producer",
                messaging.system = "kafka",
                messaging.destination.partition.id = %partition,
            ),
        };
        let request = InferenceRequest {
            sender: self.sender.as_bytes().to_vec().into(),
            id: waiting.1,
            reply_partition: self.reply_partition,
            sent_ms: self.started.elapsed().as_millis() as u64,
            patience_ms: self.deadline.as_millis().try_into().unwrap_or(u32::MAX),
            question,
            traceparent: traceparent(&sending),
        };
        self.cluster.send_request(partition, &request.encode_to_vec()).then_some(())?;
        drop(sending);
        let reply = timeout(self.deadline, answered).await.ok()?.ok()?;
        continue_trace(
            &reply.traceparent,
            || info_span!(target: SPANS, "receive reply", otel.kind = "consumer", messaging.system = "kafka"),
        );
        Some(reply)
    }

    async fn probe(&self) {
        let probe = |partition| async move {
            let is_open = self.exchange(partition, None).await.is_some();
            self.routes.lock().set(partition, is_open);
        };
        join_all((0..self.cluster.requests.partitions).map(probe)).await;
    }

    async fn ask(&self, model: &ModelName, request: &Request) -> Result<Prediction, AdviceError> {
        let Some(partition) = self.routes.lock().pick() else {
            return Err(AdviceError::Missed("no inference worker answers".into()));
        };
        let Some(reply) = self.exchange(partition, Some(wire::question(model, request))).await
        else {
            self.routes.lock().set(partition, false);
            let ms = self.deadline.as_millis();
            return Err(AdviceError::Missed(format!("no answer came within {ms} ms").into()));
        };
        wire::read_outcome(reply.outcome, request.cues.len())
    }
}

#[async_trait]
impl Advisor for KafkaAdvisor {
    async fn predict(
        &self,
        model: &ModelName,
        request: Request,
    ) -> Result<Prediction, AdviceError> {
        let start = Instant::now();
        let answer = self.ask(model, &request).await;
        self.round_trips.lock().record(answer.is_ok().then(|| start.elapsed()));
        answer
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.waiting.lock().remove(&self.1);
    }
}

/// Several hosts may share the partition, so most keys can be another's.
fn deliver(reader: &Reader, advisor: &Weak<KafkaAdvisor>) {
    loop {
        let message = reader.next(NOTICE_END_WITHIN);
        let Some(advisor) = advisor.upgrade() else { return };
        if let Some(message) =
            message.filter(|message| message.key() == Some(advisor.sender.as_bytes()))
            && let Some(reply) = message.payload().and_then(wire::read_reply)
            && let Some(waiting) = advisor.waiting.lock().remove(&reply.id)
        {
            // The phone may have given up just now.
            let _ = waiting.send(reply);
        }
    }
}

async fn keep_probing(weak: Weak<KafkaAdvisor>) {
    let mut was_answered = None;
    while let Some(advisor) = weak.upgrade() {
        if !advisor.routes.lock().are_all_open() {
            advisor.probe().await;
        }
        let is_answered = advisor.routes.lock().open_count() > 0;
        drop(advisor);
        match (was_answered.replace(is_answered), is_answered) {
            (None | Some(false), true) => tracing::info!("inference workers are answering"),
            (None | Some(true), false) => {
                tracing::warn!("no inference worker answers; phones continue without the model");
            }
            _ => {}
        }
        sleep(BETWEEN_PROBES).await;
    }
}
