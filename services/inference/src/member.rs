//! A worker's place in the consumer group.

use std::thread;
use std::time::{Duration, Instant};

use tapswarm_kafka::{Cluster, ClusterError, Reader};

/// Asking costs a call to the client.
const COUNT_EVERY: Duration = Duration::from_millis(250);
/// Well beyond a rebalance, and the six seconds that a dead member holds its partitions.
const FIRST_PATIENCE: Duration = Duration::from_secs(20);
/// A worker beyond the number of partitions never gets one, and should seldom stir the group.
const LONGEST_PATIENCE: Duration = Duration::from_secs(320);

pub(crate) struct Member {
    pub(crate) reader: Reader,
    partitions: usize,
    counted: Instant,
    idleness: Idleness,
}

struct Idleness {
    since: Instant,
    patience: Duration,
}

impl Member {
    pub(crate) fn join(cluster: &Cluster) -> Result<Self, ClusterError> {
        let (reader, now) = (cluster.join_workers()?, Instant::now());
        Ok(Self { reader, partitions: 0, counted: now, idleness: Idleness::from(now) })
    }

    /// A client can stay without partitions for good after a broker has come back without its
    /// disk. A new client gets them.
    pub(crate) fn look_after(&mut self, cluster: &Cluster) -> Result<(), ClusterError> {
        let now = Instant::now();
        if now - self.counted < COUNT_EVERY {
            return Ok(());
        }
        self.counted = now;
        let assigned = self.reader.partition_count();
        if std::mem::replace(&mut self.partitions, assigned) != assigned {
            tracing::info!("reading {assigned} partitions");
        }
        if self.idleness.is_too_long(assigned, now) {
            tracing::info!("still without partitions; joining the workers' group again");
            let old = std::mem::replace(&mut self.reader, cluster.join_workers()?);
            // Leaving waits for a broker, which may be gone.
            thread::Builder::new().name("leaving".into()).spawn(move || drop(old))?;
        }
        Ok(())
    }
}

impl From<Instant> for Idleness {
    fn from(since: Instant) -> Self {
        Self { since, patience: FIRST_PATIENCE }
    }
}

impl Idleness {
    fn is_too_long(&mut self, partitions: usize, now: Instant) -> bool {
        if partitions > 0 {
            *self = Self::from(now);
        }
        let is_too_long = now - self.since >= self.patience;
        if is_too_long {
            *self = Self { since: now, patience: LONGEST_PATIENCE.min(self.patience * 2) };
        }
        is_too_long
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_idle_member_joins_again_ever_more_seldom_and_a_busy_one_never() {
        let start = Instant::now();
        let mut idleness = Idleness::from(start);
        let partitions = |second| usize::from((1000..=2000).contains(&second));
        let joins = (0..2050)
            .filter(|&it| idleness.is_too_long(partitions(it), start + Duration::from_secs(it)));
        assert_eq!(joins.collect::<Vec<_>>(), [20, 60, 140, 300, 620, 940, 2020]);
    }
}
