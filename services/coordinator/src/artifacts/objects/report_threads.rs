//! The few lasting threads that build reports.
//!
//! glibc keeps what a thread has freed in that thread's arena, and has up to eight arenas for each
//! core. On the runtime's many passing threads, every arena would grow to the size of a report.

use std::io;
use std::time::Duration;

use tokio::runtime::{Builder, Handle, Runtime};

use super::REPORTS_AT_ONCE;

pub(super) struct ReportThreads {
    threads: Handle,
    owner: Option<Runtime>,
}

impl ReportThreads {
    pub(super) fn new() -> io::Result<Self> {
        let runtime = Builder::new_current_thread()
            .thread_name("report")
            .max_blocking_threads(REPORTS_AT_ONCE)
            .thread_keep_alive(Duration::MAX)
            .build()?;
        Ok(Self { threads: runtime.handle().clone(), owner: Some(runtime) })
    }

    /// Good for `spawn_blocking` alone.
    pub(super) fn handle(&self) -> &Handle {
        &self.threads
    }
}

impl Drop for ReportThreads {
    /// Dropping a runtime would wait for its threads, which a task must not.
    fn drop(&mut self) {
        if let Some(runtime) = self.owner.take() {
            runtime.shutdown_background();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::thread;

    use futures::future::try_join_all;

    use super::*;

    #[tokio::test]
    async fn any_number_of_builds_share_the_same_threads() {
        let report_threads = ReportThreads::new().unwrap();
        let build = || {
            thread::sleep(Duration::from_millis(1));
            thread::current().id()
        };
        let builds = (0..40).map(|_| report_threads.handle().spawn_blocking(build));
        let threads = HashSet::<_>::from_iter(try_join_all(builds).await.unwrap());
        assert!((1..=REPORTS_AT_ONCE).contains(&threads.len()), "{threads:?}");
    }
}
