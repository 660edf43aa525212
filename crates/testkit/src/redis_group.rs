//! Real Redis servers that fail over: a primary and its replica under Sentinels, or a Cluster.

use crate::{RedisServer, free_port, wait_until};

const PRIMARY_NAME: &str = "fleet";
const SLOTS: usize = 16384;
/// How long a server is silent before it counts as dead.
const FAILURE_MS: &str = "2000";
const QUICK_SYNC: [&str; 2] = ["--repl-diskless-sync-delay", "0"];

pub struct RedisGroup {
    /// A primary and its replica for each shard, in either order.
    shards: Vec<[RedisServer; 2]>,
    /// Empty in a Cluster.
    sentinels: Vec<RedisServer>,
}

impl RedisGroup {
    pub fn with_sentinels() -> Self {
        let pair = [(); 2].map(|()| RedisServer::with(&QUICK_SYNC));
        let port = pair[0].port().to_string();
        pair[1].command(&["REPLICAOF", "127.0.0.1", &port]);
        wait_until("the replica follows", || is_in_step(&pair[1]));
        let config = format!(
            "sentinel monitor {PRIMARY_NAME} 127.0.0.1 {port} 2\n\
             sentinel down-after-milliseconds {PRIMARY_NAME} {FAILURE_MS}\n\
             sentinel failover-timeout {PRIMARY_NAME} 5000\n"
        );
        let sentinels = (0..3).map(|_| RedisServer::sentinel(&config, &[])).collect();
        let group = Self { shards: vec![pair], sentinels };
        group.wait_for_replicas();
        group
    }

    pub fn cluster(shards: usize) -> Self {
        let node = || {
            let bus = free_port().to_string();
            let cluster = ["--cluster-enabled", "yes", "--cluster-port", &bus];
            let timeout = ["--cluster-node-timeout", FAILURE_MS];
            (RedisServer::with(&[&cluster[..], &timeout, &QUICK_SYNC].concat()), bus)
        };
        let nodes = Vec::from_iter((0..shards).map(|_| [node(), node()]));
        for (shard, [(primary, _), _]) in nodes.iter().enumerate() {
            let range = [shard * SLOTS / shards, (shard + 1) * SLOTS / shards - 1];
            let [first, last] = range.map(|slot| slot.to_string());
            primary.command(&["CLUSTER", "ADDSLOTSRANGE", &first, &last]);
            primary.command(&["CLUSTER", "SET-CONFIG-EPOCH", &(shard + 1).to_string()]);
        }
        for (one, _) in nodes.iter().flatten() {
            for (other, bus) in nodes.iter().flatten().filter(|it| it.0.port() > one.port()) {
                one.command(&["CLUSTER", "MEET", "127.0.0.1", &other.port().to_string(), bus]);
            }
        }
        let shards = Vec::from_iter(nodes.into_iter().map(|pair| pair.map(|(node, _)| node)));
        for [primary, replica] in &shards {
            let follow = ["CLUSTER", "REPLICATE", &primary.command(&["CLUSTER", "MYID"])];
            wait_until("the replica knows its primary", || replica.try_command(&follow).is_ok());
        }
        let group = Self { shards, sentinels: Vec::new() };
        group.wait_for_replicas();
        group
    }

    pub fn url(&self) -> String {
        let address = |server: &RedisServer| format!("127.0.0.1:{}", server.port());
        if self.sentinels.is_empty() {
            let nodes = Vec::from_iter(self.shards.iter().flatten().map(address));
            format!("redis+cluster://{}", nodes.join(","))
        } else {
            let sentinels = Vec::from_iter(self.sentinels.iter().map(address));
            format!("redis+sentinel://{}/{PRIMARY_NAME}", sentinels.join(","))
        }
    }

    pub fn primary(&self, key: &str) -> &RedisServer {
        let (shard, side) = self.find_primary(key);
        &self.shards[shard][side]
    }

    pub fn kill_primary(&mut self, key: &str) {
        let (shard, side) = self.find_primary(key);
        self.shards[shard][side].kill();
    }

    /// Begins a failover that the primary has no say in, and learns of late.
    pub fn promote_replica(&self, key: &str) {
        let (shard, side) = self.find_primary(key);
        let replica = &self.shards[shard][1 - side];
        match self.sentinels.first() {
            Some(sentinel) => sentinel.command(&["SENTINEL", "FAILOVER", PRIMARY_NAME]),
            None => replica.command(&["CLUSTER", "FAILOVER", "TAKEOVER"]),
        };
        wait_until("the replica is promoted", || is_primary(replica));
    }

    /// Waits until each shard has a replica in step, and all who vote know of it.
    pub fn wait_for_replicas(&self) {
        for pair in &self.shards {
            wait_until("a replica follows", || pair.iter().any(is_in_step));
        }
        for sentinel in &self.sentinels {
            wait_until("the Sentinels know each other and the replica", || {
                let ask = |what| sentinel.command(&["SENTINEL", what, PRIMARY_NAME]);
                ask("SENTINELS").matches("runid").count() == self.sentinels.len() - 1
                    && ask("REPLICAS").contains("master-link-status\nok")
                    && ask("MASTER").contains("flags\nmaster\n")
            });
        }
        for node in self.shards.iter().flatten().filter(|_| self.sentinels.is_empty()) {
            wait_until("the Cluster is whole", || {
                node.command(&["CLUSTER", "INFO"]).contains("cluster_state:ok")
                    && node.command(&["CLUSTER", "NODES"]).matches("slave ").count()
                        == self.shards.len()
            });
        }
    }

    fn find_primary(&self, key: &str) -> (usize, usize) {
        let places = (0..self.shards.len()).flat_map(|shard| [(shard, 0), (shard, 1)]);
        let mut primaries = places.filter(|&(shard, side)| {
            let server = &self.shards[shard][side];
            is_primary(server) && server.try_command(&["EXISTS", key]).is_ok()
        });
        primaries.next().expect("a primary has the key")
    }
}

fn is_primary(server: &RedisServer) -> bool {
    replication_shows(server, "role:master")
}

fn is_in_step(server: &RedisServer) -> bool {
    replication_shows(server, "link_status:up")
}

/// A Sentinel drops every client of a server whose role it changes, so the question may fail.
fn replication_shows(server: &RedisServer, words: &str) -> bool {
    server.is_running()
        && server.try_command(&["INFO", "replication"]).is_ok_and(|it| it.contains(words))
}
