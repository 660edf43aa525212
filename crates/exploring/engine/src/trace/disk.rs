//! Threads that encode and write traces and pictures, so that no phone's step waits for the disk.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};
use std::sync::{Arc, LazyLock};
use std::thread::{self, Thread};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::oneshot;
use tokio::task::block_in_place;

const MAX_THREADS: usize = 4;
/// For each thread. Phones wait while it is full.
const QUEUED_WRITES: usize = 1024;
/// Writes gather this long, since waking a thread costs more than one of them.
const GATHER: Duration = Duration::from_millis(5);

type Write = Box<dyn FnOnce() + Send>;

static WRITERS: LazyLock<Vec<(SyncSender<Write>, Thread)>> = LazyLock::new(|| {
    let start = |_| {
        let (queue, writes) = sync_channel::<Write>(QUEUED_WRITES);
        let writer = thread::spawn(move || {
            while let Ok(first) = writes.recv() {
                [first].into_iter().chain(writes.try_iter()).for_each(|write| write());
                thread::park_timeout(GATHER);
            }
        });
        (queue, writer.thread().clone())
    };
    (0..thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS))
        .map(start)
        .collect()
});

/// One trace's writes, which are made in order. A failure is told at the next call.
pub(super) struct WriteQueue {
    writer: &'static (SyncSender<Write>, Thread),
    failure: Arc<Mutex<Option<io::Error>>>,
}

impl WriteQueue {
    pub(super) fn new() -> Self {
        static TURN: AtomicUsize = AtomicUsize::new(0);
        let writer = &WRITERS[TURN.fetch_add(1, Ordering::Relaxed) % WRITERS.len()];
        Self { writer, failure: Arc::default() }
    }

    pub(super) fn push(
        &self,
        write: impl FnOnce() -> io::Result<()> + Send + 'static,
    ) -> io::Result<()> {
        let failure = self.failure.clone();
        self.send(Box::new(move || {
            // A picture that breaks its decoder must not end the other phones' traces.
            let written = catch_unwind(AssertUnwindSafe(write));
            if let Err(error) = written.unwrap_or_else(|_| Err(io::Error::other("it panicked"))) {
                failure.lock().get_or_insert(error);
            }
        }));
        self.failure.lock().take().map_or(Ok(()), Err)
    }

    /// Waits until every earlier write is made.
    pub(super) async fn flush(&self) -> io::Result<()> {
        let ((blocking_end, blocked), (async_end, awaited)) =
            (sync_channel::<()>(0), oneshot::channel::<()>());
        self.send(Box::new(|| drop((blocking_end, async_end))));
        self.writer.1.unpark();
        let _ = if has_one_thread() { blocked.recv().ok() } else { awaited.await.ok() };
        self.failure.lock().take().map_or(Ok(()), Err)
    }

    fn send(&self, write: Write) {
        let (queue, writer) = self.writer;
        if let Err(TrySendError::Full(write)) = queue.try_send(write) {
            writer.unpark();
            let wait = || drop(queue.send(write));
            if has_one_thread() { wait() } else { block_in_place(wait) }
        }
    }
}

/// Such a runtime is on virtual time, and must block to wait. If it ran other phones meanwhile, or
/// moved its clock, the disk's speed would decide what happens, and runs would not repeat.
fn has_one_thread() -> bool {
    Handle::current().runtime_flavor() == RuntimeFlavor::CurrentThread
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn writes_keep_their_order_on_another_thread_and_failures_are_told() {
        let (queue, made, caller) =
            (WriteQueue::new(), Arc::new(Mutex::new(Vec::new())), thread::current().id());
        for number in 0..3 * QUEUED_WRITES {
            let made = made.clone();
            let write = move || {
                made.lock().extend((thread::current().id() != caller).then_some(number));
                Ok(())
            };
            queue.push(write).unwrap();
        }
        queue.flush().await.unwrap();
        assert_eq!(*made.lock(), Vec::from_iter(0..3 * QUEUED_WRITES));
        let failures: [fn() -> io::Result<()>; 2] = [|| panic!(), || Err(io::Error::other("full"))];
        for failure in failures {
            assert!(queue.push(failure).and(queue.flush().await).is_err());
        }
        queue.flush().await.unwrap();
    }

    #[tokio::test(start_paused = true)]
    async fn on_virtual_time() {
        writes_keep_their_order_on_another_thread_and_failures_are_told().await;
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn on_real_time() {
        writes_keep_their_order_on_another_thread_and_failures_are_told().await;
    }
}
