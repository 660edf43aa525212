//! One suite for every [`CampaignStore`].

use std::sync::Arc;
use std::time::Duration;

use tapswarm_protocol::{CampaignSpec, Digest, Name};
use tapswarm_redis::Redis;
use tapswarm_testkit::RedisServer;
use tokio::time::sleep;
use uuid::Uuid;

use super::Search;
use crate::fleet::tests::{World, spec};
use crate::fleet::{Fleet, Renewal, UnixMillis};
use crate::{CampaignStore, MemoryStore, RedisStore};

/// One store as two coordinators see it.
type Pair = [Arc<dyn CampaignStore>; 2];

pub(super) async fn replace(store: &dyn CampaignStore, next: &Fleet) {
    assert_eq!(store.commit(&store.load().await.unwrap(), next).await, Ok(true));
}

async fn additions_changes_and_removals_reach_the_other_coordinator([first, second]: Pair) {
    assert_eq!(*second.load().await.unwrap().fleet, Fleet::default());
    let mut world = World::default();
    let id = world.submit(&spec(1, 2));
    world.submit(&spec(5, 5));
    replace(first.as_ref(), &world.fleet).await;
    assert_eq!(*second.load().await.unwrap().fleet, world.fleet);

    world.sync("a", 2, vec![]);
    replace(second.as_ref(), &world.fleet).await;
    assert_eq!(*first.load().await.unwrap().fleet, world.fleet);

    world.fleet.campaigns.remove(&id);
    world.fleet.hosts.clear();
    replace(first.as_ref(), &world.fleet).await;
    assert_eq!(*second.load().await.unwrap().fleet, world.fleet);
}

async fn of_two_writes_on_one_snapshot_only_the_first_lands([first, second]: Pair) {
    let (base, same_base) = (first.load().await.unwrap(), second.load().await.unwrap());
    let (mut winner, mut loser) = (World::default(), World::default());
    winner.submit(&spec(1, 1));
    loser.sync("a", 1, vec![]);
    assert_eq!(first.commit(&base, &winner.fleet).await, Ok(true));
    assert_eq!(second.commit(&same_base, &loser.fleet).await, Ok(false));
    assert_eq!(*second.load().await.unwrap().fleet, winner.fleet);
}

async fn a_pulse_renews_only_a_live_host_whose_record_is_unchanged([first, second]: Pair) {
    let (mut world, long) = (World::default(), Duration::from_secs(600));
    world.sync("a", 1, vec![]);
    let mut fleet = world.fleet.clone();
    let host = fleet.hosts.keys().next().unwrap().clone();
    let expires_at = first.load().await.unwrap().now + long;
    fleet.hosts.values_mut().for_each(|it| Arc::make_mut(it).expires_at = expires_at);
    replace(first.as_ref(), &fleet).await;
    let [early, late, last] =
        [(); 3].map(|()| fleet.pulse_of(&world.report("a", 1, vec![])).unwrap());
    let base = second.load().await.unwrap();
    let renew = async |base, pulse| second.renew(base, &host, pulse, long).await.unwrap();

    fleet.last_fence.0 += 1;
    replace(first.as_ref(), &fleet).await;
    let revision = first.load().await.unwrap().revision;
    let expires_at = renew(&base, &late).await.unwrap() + long;
    assert_eq!(renew(&base, &early).await, None);
    let hosts = [host.clone(), "b".parse().unwrap()];
    let renewal = Renewal { host: host.clone(), pulse: late.clone(), expires_at };
    assert_eq!(first.pulses(&hosts).await, Ok(vec![renewal]));
    assert_eq!(first.load().await.unwrap().revision, revision);

    fleet.set_drained(&host, None, true).unwrap();
    replace(first.as_ref(), &fleet).await;
    assert_eq!(renew(&base, &last).await, None);

    replace(first.as_ref(), &Fleet::default()).await;
    assert_eq!(first.pulses(&hosts).await, Ok(vec![]));
    fleet.hosts.values_mut().for_each(|it| Arc::make_mut(it).expires_at = UnixMillis(0));
    replace(first.as_ref(), &fleet).await;
    assert_eq!(renew(&second.load().await.unwrap(), &last).await, None);
}

async fn the_archive_is_searched_a_page_at_a_time([first, second]: Pair) {
    let (mut world, apk) = (World::default(), Digest::from([7; 32]));
    let teams: [Name; 2] = ["pay", "pay-2"].map(|team| team.parse().unwrap());
    let ids: [_; 12] = std::array::from_fn(|number| {
        let apks = Vec::from_iter((number == 5).then(|| apk.clone()));
        let id =
            world.submit(&CampaignSpec { team: teams[number % 2].clone(), apks, ..spec(1, 1) });
        let campaign = world.fleet.campaign_mut(id).unwrap();
        campaign.ended_at = Some(UnixMillis(1005 - number as u64));
        campaign.key = format!("job{}", " \"x\n".repeat(number));
        id
    });
    replace(first.as_ref(), &world.fleet).await;
    replace(first.as_ref(), &Fleet::default()).await;
    let find = async |search| {
        let found = second.search_archive(&search).await.unwrap();
        Vec::from_iter(found.iter().map(|id| ids.iter().position(|it| it == id).unwrap()))
    };
    assert_eq!(find(Search::newest(None, None, 3)).await, [11, 10, 9]);
    assert_eq!(find(Search::newest(Some(&teams[0]), Some(ids[6]), 9)).await, [4, 2, 0]);
    assert_eq!(find(Search::last_ended(Some(&teams[1]), None, 2)).await, [1, 3]);
    assert_eq!(find(Search::ended_before(UnixMillis(997), 9)).await, [11, 10, 9]);
    assert_eq!(find(Search::with_key(&teams[0], "job")).await, [0]);
    assert_eq!(find(Search::with_key(&teams[1], "job")).await, [0; 0]);
    assert_eq!(find(Search::naming(&apk)).await, [5]);

    let stored = second.read_archive(&[ids[5]]).await.unwrap().remove(0);
    assert_eq!(&stored, world.fleet.campaign(ids[5]).unwrap());
    second.remove_from_archive(&stored).await.unwrap();
    assert_eq!((first.archive_size().await, find(Search::naming(&apk)).await), (Ok(11), vec![]));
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
            a_pulse_renews_only_a_live_host_whose_record_is_unchanged,
            the_archive_is_searched_a_page_at_a_time,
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
    let store = || Arc::new(RedisStore::new(Redis::new(&url, Default::default()).unwrap()));
    ([store(), store()], server)
}

suite!(redis, redis_pair());
