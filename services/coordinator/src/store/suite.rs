//! One suite for every [`CampaignStore`].

use std::sync::Arc;
use std::time::Duration;

use tapswarm_redis::Redis;
use tapswarm_testkit::RedisServer;
use tokio::time::sleep;
use uuid::Uuid;

use crate::fleet::Fleet;
use crate::fleet::tests::{World, spec};
use crate::{CampaignStore, MemoryStore, RedisStore};

/// One store as two coordinators see it.
type Pair = [Arc<dyn CampaignStore>; 2];

pub(super) async fn replace(store: &dyn CampaignStore, next: &Fleet) {
    assert_eq!(store.commit(&store.load().await.unwrap(), next).await, Ok(true));
}

async fn additions_changes_and_removals_reach_the_other_coordinator([first, second]: Pair) {
    assert_eq!(second.load().await.unwrap().fleet, Fleet::default());
    let mut world = World::default();
    let id = world.submit(&spec(1, 2));
    world.submit(&spec(5, 5));
    replace(first.as_ref(), &world.fleet).await;
    assert_eq!(second.load().await.unwrap().fleet, world.fleet);

    world.sync("a", 2, vec![]);
    replace(second.as_ref(), &world.fleet).await;
    assert_eq!(first.load().await.unwrap().fleet, world.fleet);

    world.fleet.campaigns.remove(&id);
    world.fleet.hosts.clear();
    replace(first.as_ref(), &world.fleet).await;
    assert_eq!(second.load().await.unwrap().fleet, world.fleet);
}

async fn of_two_writes_on_one_snapshot_only_the_first_lands([first, second]: Pair) {
    let (base, same_base) = (first.load().await.unwrap(), second.load().await.unwrap());
    let (mut winner, mut loser) = (World::default(), World::default());
    winner.submit(&spec(1, 1));
    loser.sync("a", 1, vec![]);
    assert_eq!(first.commit(&base, &winner.fleet).await, Ok(true));
    assert_eq!(second.commit(&same_base, &loser.fleet).await, Ok(false));
    assert_eq!(second.load().await.unwrap().fleet, winner.fleet);
}

async fn the_lead_passes_when_it_lapses_or_is_given_up([first, second]: Pair) {
    let (one, other, long, short) = (
        Uuid::from_u128(1),
        Uuid::from_u128(2),
        Duration::from_secs(600),
        Duration::from_millis(20),
    );
    assert_eq!(first.lead(one, long).await, Ok(true));
    assert_eq!(second.lead(other, long).await, Ok(false));
    assert_eq!(second.lead(other, Duration::ZERO).await, Ok(false));
    assert_eq!(first.lead(one, short).await, Ok(true));
    let before = first.load().await.unwrap().now;
    sleep(short * 2).await;
    assert!(second.load().await.unwrap().now.since(before) >= short);
    assert_eq!(second.lead(other, long).await, Ok(true));
    assert_eq!(second.lead(other, Duration::ZERO).await, Ok(true));
    assert_eq!(first.lead(one, long).await, Ok(true));
}

/// `$open` gives the pair, and whatever must live as long as it does.
macro_rules! suite {
    ($backend:ident, $open:expr) => {
        suite!($backend, $open, [
            additions_changes_and_removals_reach_the_other_coordinator,
            of_two_writes_on_one_snapshot_only_the_first_lands,
            the_lead_passes_when_it_lapses_or_is_given_up
        ]);
    };
    ($backend:ident, $open:expr, [$($case:ident),+]) => {
        mod $backend {
            use super::*;
            $(
                #[tokio::test]
                async fn $case() {
                    let (pair, _server) = $open;
                    super::$case(pair).await;
                }
            )+
        }
    };
}

fn memory_pair() -> Pair {
    let store = Arc::new(MemoryStore::new(Duration::ZERO));
    [store.clone(), store]
}

suite!(memory, (memory_pair(), ()));

fn redis_pair() -> (Pair, RedisServer) {
    let server = RedisServer::with_documented_users();
    let url = server.url_of("coordinator");
    let store = || Arc::new(RedisStore::new(Redis::new(&url, None, None).unwrap()));
    ([store(), store()], server)
}

suite!(redis, redis_pair());
