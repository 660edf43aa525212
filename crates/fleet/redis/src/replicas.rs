//! How many replicas must have a write before it counts.
//!
//! A primary that has lost a replica cannot tell whether that one has died or has been promoted in
//! its place. So its writes count for nothing until a failover would have come to light. Where
//! failovers are expected, the same goes for a primary that is first met without a replica: it may
//! have come back in the middle of one.

use std::time::Duration;

use tokio::time::Instant;

use crate::target::Topology;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// Sentinels tell each other of a new primary every two seconds.
const PATIENCE: Duration = Duration::from_secs(5);
/// A Cluster's primary that is cut off stops by itself after `cluster-node-timeout`, by default 15 s.
const CLUSTER_PATIENCE: Duration = Duration::from_secs(17);
/// A replica acknowledges once a second even when nothing is written.
const MAX_LAG_SECONDS: u32 = 1;

pub(crate) struct Replicas {
    /// What a primary is taken to have when it is first met.
    presumed: usize,
    /// For a replica that has really been seen.
    patience: Duration,
    primary: Primary,
}

#[derive(Default)]
struct Primary {
    /// A restart changes this, and a promotion the next.
    run_id: String,
    replication_id: String,
    most_seen: usize,
    expected: usize,
    counted_at: Option<Instant>,
    short_since: Option<Instant>,
    vouched_at: Option<Instant>,
}

impl Replicas {
    pub(crate) fn new(topology: &Topology) -> Self {
        let (presumed, patience) = match topology {
            Topology::Single => (0, PATIENCE),
            Topology::Sentinel { .. } => (1, PATIENCE),
            Topology::Cluster => (1, CLUSTER_PATIENCE),
        };
        Self { presumed, patience, primary: Primary::default() }
    }

    pub(crate) fn expected(&self) -> usize {
        self.primary.expected
    }

    pub(crate) fn wants_count(&self, now: Instant) -> bool {
        is_stale(self.primary.counted_at, now)
    }

    /// `info` is the text of `INFO`.
    pub(crate) fn count(&mut self, info: &str, now: Instant) {
        let field =
            |name| info.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
        let (run_id, replication_id) =
            (field("run_id:").to_owned(), field("master_replid:").to_owned());
        if (&run_id, &replication_id) != (&self.primary.run_id, &self.primary.replication_id) {
            self.primary =
                Primary { run_id, replication_id, expected: self.presumed, ..Primary::default() };
        }
        let is_in_step = |line: &&str| {
            let lag = line.split(',').find_map(|fact| fact.strip_prefix("lag=")?.parse().ok());
            line.contains("state=online") && lag.is_some_and(|lag: u32| lag <= MAX_LAG_SECONDS)
        };
        let (primary, seen) = (&mut self.primary, info.lines().filter(is_in_step).count());
        (primary.expected, primary.most_seen) =
            (primary.expected.max(seen), primary.most_seen.max(seen));
        primary.counted_at = Some(now);
    }

    /// Returns whether a write counts that this many replicas have acknowledged.
    pub(crate) fn accept(&mut self, acknowledged: usize, now: Instant) -> bool {
        let primary = &mut self.primary;
        if acknowledged >= primary.expected {
            primary.short_since = None;
            return true;
        }
        primary.counted_at = None;
        let patience = if primary.most_seen > 0 { self.patience } else { PATIENCE };
        if now - *primary.short_since.get_or_insert(now) >= patience {
            tracing::warn!(
                "continuing although only {acknowledged} of Redis's replicas acknowledge writes"
            );
            (primary.expected, primary.short_since) = (acknowledged, None);
        }
        false
    }

    /// The primary's run id, if it is short of replicas and nobody has lately vouched for it.
    pub(crate) fn in_doubt(&self, now: Instant) -> Option<String> {
        let Primary { run_id, most_seen, expected, vouched_at, .. } = &self.primary;
        (*expected < self.presumed.max(*most_seen) && is_stale(*vouched_at, now))
            .then(|| run_id.clone())
    }

    pub(crate) fn vouch(&mut self, at: Instant) {
        self.primary.vouched_at = Some(at);
    }
}

fn is_stale(looked_at: Option<Instant>, now: Instant) -> bool {
    looked_at.is_none_or(|at| now - at >= LOOK_EVERY)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn info(primary: &str, lags: &[u32]) -> String {
        let line =
            |lag| format!("slave0:ip=10.0.0.2,port=6379,state=online,offset=9,lag={lag}\r\n");
        format!("{}master_replid:{primary}\r\n", String::from_iter(lags.iter().map(line)))
    }

    #[test]
    fn a_lost_replica_is_waited_for_unless_the_primary_is_a_new_one() {
        let (mut replicas, start) = (Replicas::new(&Topology::Single), Instant::now());
        replicas.count(&info("a", &[0, 1, 7]), start);
        assert!(replicas.accept(2, start) && !replicas.accept(1, start));
        replicas.count(&info("a", &[0]), start);
        assert!(!replicas.accept(1, start + PATIENCE / 2) && !replicas.accept(1, start + PATIENCE));
        assert!(replicas.accept(1, start + PATIENCE) && replicas.in_doubt(start).is_some());
        replicas.count(&info("b", &[]), start + PATIENCE);
        assert!(replicas.accept(0, start + PATIENCE) && replicas.in_doubt(start).is_none());
    }

    #[test]
    fn a_clusters_lone_primary_is_trusted_only_once_it_cannot_be_failing_over() {
        for (lags, seconds) in [(&[][..], 6), (&[0], 18)] {
            let (mut replicas, start) = (Replicas::new(&Topology::Cluster), Instant::now());
            replicas.count(&info("a", lags), start);
            let first = (0..60).find(|&it| replicas.accept(0, start + Duration::from_secs(it)));
            assert_eq!(first, Some(seconds));
        }
    }
}
