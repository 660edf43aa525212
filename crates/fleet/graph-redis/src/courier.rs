//! The one task that talks to Redis for all of a host's phones in a campaign. Most of what Redis
//! spends on a call is the same for one phone as for twenty, so their exchanges go together.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tapswarm_graph::GraphError;
use tapswarm_protocol::Fence;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout_at};

use crate::campaign::{Batch, CampaignKeys, Claim, PAGE_ENTRIES, unreachable};
use crate::encoding::Writer;
use crate::outbox::Outbox;
use crate::replica::Follower;

const MAX_REQUESTS: usize = 256;
/// How often the stream is read while no phone has anything to say.
const POLL_EVERY: Duration = Duration::from_millis(250);

struct Request {
    fence: Fence,
    claim: Claim,
    /// Until then it may wait for the requests of other phones.
    due: Instant,
    answer: oneshot::Sender<Result<Option<usize>, GraphError>>,
}

#[derive(Clone)]
pub(crate) struct CourierHandle {
    requests: mpsc::Sender<Request>,
    outage: watch::Receiver<Option<GraphError>>,
}

impl CourierHandle {
    pub(crate) async fn exchange(
        &self,
        fence: Fence,
        claim: Claim,
        due: Instant,
    ) -> Result<Option<usize>, GraphError> {
        self.outage.borrow().clone().map_or(Ok(()), Err)?;
        let (answer, answered) = oneshot::channel();
        let _ = self.requests.send(Request { fence, claim, due, answer }).await;
        answered.await.unwrap_or(Err(GraphError::LeftBehind))
    }

    /// Nothing else ends a courier that still has a handle.
    pub(crate) fn is_left_behind(&self) -> bool {
        self.requests.is_closed()
    }
}

pub(crate) struct Courier {
    keys: CampaignKeys,
    writer: Writer,
    outbox: Arc<Mutex<Outbox>>,
    /// Absent where phones are independent, and so neither publish nor read.
    follower: Option<Follower>,
    /// Set while calls fail, so that phones go on without waiting for each to time out.
    outage: watch::Sender<Option<GraphError>>,
    calls: u64,
    has_more_to_read: bool,
}

impl Courier {
    pub(crate) fn new(
        keys: CampaignKeys,
        writer: Writer,
        outbox: Arc<Mutex<Outbox>>,
        follower: Option<Follower>,
    ) -> Self {
        Self {
            keys,
            writer,
            outbox,
            follower,
            outage: watch::Sender::default(),
            calls: 0,
            has_more_to_read: false,
        }
    }

    pub(crate) fn spawn(self) -> CourierHandle {
        let ((requests, queue), outage) = (mpsc::channel(MAX_REQUESTS), self.outage.subscribe());
        tokio::spawn(self.run(queue));
        CourierHandle { requests, outage }
    }

    /// Ends when the last session has, or when the replica has been left behind.
    async fn run(mut self, mut queue: mpsc::Receiver<Request>) {
        while let Some(mut requests) = self.gather(&mut queue).await {
            let outcome = self.serve(&mut requests).await;
            let was_failing = self.outage.send_replace(outcome.clone().err()).is_some();
            if let Err(error) = &outcome {
                if !was_failing {
                    tracing::warn!("other hosts' discoveries are delayed: {error}");
                }
                if *error == GraphError::LeftBehind {
                    return;
                }
                self.has_more_to_read = false;
                requests.into_iter().for_each(|it| drop(it.answer.send(Err(error.clone()))));
            }
        }
    }

    async fn gather(&self, queue: &mut mpsc::Receiver<Request>) -> Option<Vec<Request>> {
        let pause = if self.has_more_to_read { Duration::ZERO } else { POLL_EVERY };
        let (mut requests, mut due) = (Vec::new(), Instant::now() + pause);
        while requests.len() < MAX_REQUESTS {
            // A timer takes a millisecond even when it is already due.
            let next = if due <= Instant::now() {
                queue.try_recv().ok().map(Some)
            } else {
                timeout_at(due, queue.recv()).await.ok()
            };
            let Some(request) = next else { break };
            let request = request?;
            due = due.min(request.due);
            requests.push(request);
        }
        Some(requests)
    }

    /// Publishes all that was recorded before the requests came, and answers them. On an error,
    /// the rest are still in `requests`.
    async fn serve(&mut self, requests: &mut Vec<Request>) -> Result<(), GraphError> {
        let goal = self.outbox.lock().end();
        loop {
            let (mut batch, end) = self.next_batch(requests);
            let is_last = end >= goal;
            let claims = |request: &&Request| is_last && !request.claim.wanted.is_empty();
            batch.claims = requests.iter().filter(claims).map(|request| &request.claim).collect();
            let cursor = self.follower.as_ref().map(|follower| follower.cursor);
            let reply = self.keys.exchange(&batch, cursor).await.map_err(unreachable)?;
            let ticket = batch.ticket;
            self.has_more_to_read = reply.entries.len() == PAGE_ENTRIES;
            self.follower.as_mut().map_or(Ok(()), |follower| follower.follow(&reply))?;
            if !reply.fenced.is_empty() {
                self.outbox.lock().withdraw(&reply.fenced);
                for ended in requests.extract_if(.., |it| reply.fenced.contains(&it.fence)) {
                    let _ = ended.answer.send(Err(GraphError::Fenced));
                }
                continue;
            }
            self.outbox.lock().acknowledge(end);
            if is_last {
                let mut won = reply.won.into_iter();
                for Request { claim, answer, .. } in requests.drain(..) {
                    let position = if claim.wanted.is_empty() { None } else { won.next() };
                    let _ = answer.send(Ok(position.flatten()));
                }
            }
            if reply.compacts {
                self.compact(ticket).await;
            }
            if is_last {
                return Ok(());
            }
        }
    }

    /// Also returns the number after its last change.
    fn next_batch(&mut self, requests: &[Request]) -> (Batch<'static>, u32) {
        self.calls += 1;
        let (outbox, is_shared) = (self.outbox.lock(), self.follower.is_some());
        let mut fences = BTreeSet::from_iter(requests.iter().map(|request| request.fence));
        let ticket = format!("{:x}.{:x}.", self.writer.origin, self.calls);
        let (mut batch, mut end) = (Batch { ticket, ..Batch::default() }, outbox.first());
        for change in outbox.batch() {
            if is_shared {
                if batch.entry.is_empty() {
                    batch.entry = self.writer.entry_head(end);
                }
                batch.entry.extend(&change.frame);
            }
            fences.extend(change.fence);
            batch.tried.extend(change.tried.map(|it| (change.fence.filter(|_| !is_shared), it)));
            end += 1;
        }
        (Batch { fences: Vec::from_iter(fences), ..batch }, end)
    }

    /// Nothing is read while the snapshot is taken, so that it matches its cursor.
    async fn compact(&mut self, ticket: String) {
        let (follower, outbox) = (self.follower.clone(), self.outbox.clone());
        let taken = spawn_blocking(move || follower?.into_snapshot(&outbox)).await;
        let (Ok(Some(snapshot)), keys) = (taken, self.keys.clone()) else { return };
        tokio::spawn(async move {
            if let Err(error) = keys.write_snapshot(&ticket, &snapshot).await {
                tracing::warn!("the state graph's snapshot is postponed: {error}");
            }
        });
    }
}
