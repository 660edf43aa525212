//! A graph as the first release stores it. Each line of `format-1.txt` is a change as JSON, a tab,
//! and its frame in hexadecimal. Lines may be added, and are never changed.

use std::collections::BTreeSet;

use tapswarm_core::{ActionId, Signature};
use tapswarm_redis::Redis;
use tapswarm_testkit::RedisServer;

use super::RedisGraphs;
use super::encoding::{Entry, frame};
use crate::suite::{HOME, member, slot};
use crate::{Change, GraphError, GraphStore};

/// A writer, and the number of its first change.
const ENTRY_HEAD: &str = "00000000000000070000000100000000";

fn bytes(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

fn frozen() -> (Vec<Change>, Vec<Vec<u8>>) {
    let lines = include_str!("format-1.txt").lines().map(|line| line.split_once('\t').unwrap());
    lines.map(|(json, hex)| (serde_json::from_str::<Change>(json).unwrap(), bytes(hex))).unzip()
}

fn entry() -> Vec<u8> {
    [bytes(ENTRY_HEAD), frozen().1.concat()].concat()
}

#[test]
fn every_kind_of_change_is_read_and_written_as_it_was() {
    let (changes, frames) = frozen();
    let read: Option<Vec<_>> = Entry::parse(&entry()).unwrap().changes().collect();
    assert_eq!(read.as_ref(), Some(&changes));
    assert_eq!(Vec::from_iter(changes.iter().map(|change| frame(change).unwrap())), frames);

    // A kind's number alone is a change that is cut short, if there is such a kind.
    let is_kind = |&number: &u8| {
        postcard::from_bytes::<Change>(&[number]) == Err(postcard::Error::DeserializeUnexpectedEnd)
    };
    let kinds = changes.iter().map(|change| postcard::to_allocvec(change).unwrap()[0]);
    assert_eq!(BTreeSet::from_iter(kinds), (0..128).filter(is_kind).collect(), "add the new kind");
}

#[tokio::test]
async fn a_running_campaign_and_an_apps_counts_are_taken_up() {
    let server = RedisServer::start();
    let redis = Redis::new(&server.url(), None, None).unwrap();
    let key = |name| format!("tapswarm:v1:graph:{{00000000-0000-0000-0000-000000000001}}:{name}");
    let counts = "tapswarm:v1:app:{com.example.notes}:hash1:counts";
    let field = |first: u64, second: u64| bytes(&format!("{first:016x}{second:016x}"));
    for command in [
        redis::cmd("XADD").arg(key("changes")).arg(&["*", "c"]).arg(entry()),
        redis::cmd("SET").arg(key("prior")).arg([field(50, 999), bytes("00000003")].concat()),
        redis::cmd("HSET").arg(key("slots")).arg(field(1, 3)).arg("t"),
        redis::cmd("HSET").arg(key("slots")).arg(field(1, 4)).arg("99999999999999:another"),
        redis::cmd("HSET").arg(key("state")).arg("revoked:8").arg(1),
        redis::cmd("HSET").arg(counts).arg(field(60, 999)).arg(2),
    ] {
        redis.query::<redis::Value>(command).await.unwrap();
    }
    let graphs = RedisGraphs::new(redis);
    assert_eq!(graphs.join(&member(1, 8)).await.err(), Some(GraphError::Fenced));
    let mut session = graphs.join(&member(1, 9)).await.unwrap();
    assert_eq!(session.exchange(&[slot(3), slot(4), slot(5)]).await, Ok(Some(2)));
    let next_campaign = graphs.join(&member(2, 10)).await.unwrap();

    let graph = session.replica().read();
    assert_eq!(
        [graph.visits(HOME), graph.tries(slot(3)), graph.occurrences(Signature(9))],
        [1, 3, 1]
    );
    assert_eq!((graph.motif_yield(2).finds, graph.promise(ActionId(50))), (1, Some(1.0)));
    assert_eq!(next_campaign.replica().read().promise(ActionId(60)), Some(1.0));
}
