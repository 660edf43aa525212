//! The step loop against a scripted phone, on a paused clock.

mod doubts;
mod jvm;
mod rig;
mod stages;

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tapswarm_core::trace::{EndReason, IncidentKind, Outcome, Record, Step, TraceReader};
use tapswarm_core::*;
use tapswarm_graph::MemoryGraphs;
use tapswarm_phone::*;
use tapswarm_protocol::*;
use tempfile::TempDir;
use tokio::time::{Instant, sleep};
use uuid::Uuid;

use self::rig::*;
use crate::{
    AppUnderTest, Campaign, CampaignRules, HealthLimits, Link, LinkError, Services, Shard,
    ShardHandle, Stop,
};

#[tokio::test(start_paused = true)]
async fn a_launch_costs_five_and_is_not_started_on_a_budget_of_four() {
    let mut bench = Bench::new(15, [APP, HOME, HOME]);
    let ran = bench.run().await;
    assert_eq!(ran.reasons(), ["start the app", "never tried", "the app closed"]);
    assert_eq!(ran.steps()[1].outcome, Outcome::Closed);
    assert_eq!((ran.end.outcome, bench.handle.report().steps), (ShardOutcome::Spent, 11));
}

#[tokio::test(start_paused = true)]
async fn another_app_gets_back_twice_and_then_a_restart() {
    let ran = Bench::new(12, [BROWSER, BROWSER, BROWSER]).run().await;
    assert_eq!(
        ran.reasons()[1..],
        ["return to the app", "return to the app", "Back did not return to the app"]
    );
}

#[tokio::test(start_paused = true)]
async fn system_dialogs_are_answered_and_an_apps_own_lookalike_is_explored() {
    let permission =
        Scene::Window("controller", "com.android.permissioncontroller:id/permission_allow_button");
    let lookalike = Scene::Window("a.b", "a.b:id/permission_allow_button");
    let ran =
        Bench::new(8, [permission, Scene::Window("android", "android:id/aerr_close"), lookalike])
            .run()
            .await;
    assert_eq!(ran.reasons()[1..], ["grant a permission", "close an error dialog", "never tried"]);
    assert_eq!(ran.steps()[1].action, Action::Tap { at: Point::new(20, 30) });
}

#[tokio::test(start_paused = true)]
async fn bad_dumps_a_lock_screen_and_a_short_absence_cost_no_step() {
    let (failed, gone) = (PhoneError::failed("no idle state"), PhoneError::gone("unplugged"));
    let script = [
        Scene::Raw("<hierarchy/>"),
        Scene::Raw("Killed"),
        Scene::Error(failed),
        APP,
        LOCKED,
        Scene::Error(gone),
    ];
    let mut bench = Bench::new(7, script);
    let ran = bench.run().await;
    assert!(ran.steps().iter().all(|step| matches!(step.outcome, Outcome::Screen(_))));
    use IncidentKind::*;
    assert_eq!(
        ran.incidents(),
        [DumpFailed, DumpFailed, DumpFailed, ScreenLocked, PhoneLost, PhoneReturned]
    );
    assert_eq!(bench.phone.unlocks, 1);
}

#[tokio::test(start_paused = true)]
async fn a_phone_that_never_shows_the_app_gives_up_with_the_cause() {
    let cases = [
        (HOME, "the app closes whenever it starts"),
        (LOCKED, "the phone stays locked; remove its PIN, pattern or password"),
        (BROWSER, "browser covers the app whenever it starts"),
        (Scene::Raw(""), "the app's screen can never be read"),
        (Scene::Crashed(CrashKind::Java, "launcher"), "the app crashes whenever it starts"),
    ];
    for (scene, detail) in cases {
        let ran = Bench::new(1000, vec![scene; 200]).run().await;
        assert_eq!(ran.end, ShardEnd { outcome: ShardOutcome::Unfit, detail: detail.to_owned() });
        assert_eq!(ran.end_reason(), Some(EndReason::Failed));
    }
}

#[tokio::test(start_paused = true)]
async fn a_phone_that_stays_away_fails_and_keeps_its_last_step() {
    let mut bench = Bench::new(100, [APP, Scene::Error(PhoneError::gone("unplugged"))]);
    bench.phone.returns = false;
    let ran = bench.run().await;
    assert_eq!((ran.end.outcome, ran.steps().len()), (ShardOutcome::Failed, 2));
    assert_eq!(ran.steps()[1].outcome, Outcome::Unknown);
}

#[tokio::test(start_paused = true)]
async fn a_crash_keeps_the_last_screenshots_once_and_a_hung_app_is_restarted() {
    let mut bench = Bench::new(
        20,
        [
            APP,
            APP,
            APP,
            Scene::Crashed(CrashKind::Java, "browser"),
            Scene::Crashed(CrashKind::Anr, "a.b"),
        ],
    );
    let ran = bench.run().await;
    assert_eq!(ran.reasons()[4..6], ["the app crashed", "the app stopped responding"]);
    assert_eq!(ran.steps()[3].outcome, Outcome::Crashed);
    let crashes: Vec<_> = ran
        .records
        .iter()
        .filter_map(|it| if let Record::Crash(it) = it { Some(it) } else { None })
        .collect();
    let shown = |file: &str| fs::read(bench.link.0.path().join("pictures").join(file)).unwrap()[0];
    let pictures: Vec<_> =
        crashes[0].pictures.iter().map(|picture| (picture.step, shown(&picture.file))).collect();
    assert_eq!(
        (crashes[0].after_step, crashes[0].log.as_str(), pictures),
        (Some(3), "the log", vec![(2, 2), (3, 3)])
    );
    assert!(crashes[1].log.is_empty() && crashes[1].pictures.is_empty());
}

#[tokio::test(start_paused = true)]
async fn an_app_that_stays_in_one_state_is_restarted() {
    let ran = Bench::new(200, []).run().await;
    assert_eq!(ran.reasons().iter().position(|reason| *reason == "stuck in one state"), Some(151));
}

#[tokio::test(start_paused = true)]
async fn no_action_is_taken_after_the_lease_runs_out() {
    let mut bench = Bench::new(1000, []);
    let expiry = Instant::now() + THROTTLE * 8;
    bench.handle.renew(expiry);
    let ran = bench.run().await;
    assert_eq!(
        (ran.end.detail.as_str(), ran.end_reason()),
        ("the lease ran out", Some(EndReason::Released))
    );
    assert_eq!(bench.phone.acted_at.last(), Some(&(expiry - THROTTLE)));
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_shard_does_not_wait_for_an_absent_phone() {
    let mut bench = Bench::new(1000, [Scene::Error(PhoneError::gone("unplugged"))]);
    bench.phone.returns = false;
    let (_, idle_handle) =
        Shard::new(bench.shard.lease.clone(), bench.shard.campaign.clone(), Instant::now());
    let handle = std::mem::replace(&mut bench.handle, idle_handle);
    let start = Instant::now();
    let cancel = async {
        sleep(THROTTLE * 10).await;
        handle.stop(Stop::Cancelled);
    };
    let (ran, ()) = tokio::join!(bench.run(), cancel);
    assert_eq!((ran.end_reason(), start.elapsed()), (Some(EndReason::Interrupted), THROTTLE * 15));
}

#[tokio::test(start_paused = true)]
async fn a_phone_that_overheats_is_handed_back() {
    let mut bench = Bench::new(1000, []);
    bench.phone.health.temperature_celsius = Some(50.0);
    let end = bench.run().await.end;
    assert_eq!(
        (end.outcome, end.detail.as_str()),
        (ShardOutcome::Stopped, "the battery is at 50 °C, and must cool to 45 °C")
    );
}

#[tokio::test(start_paused = true)]
async fn an_answer_that_was_held_up_does_not_set_the_campaigns_clock_back() {
    let campaign = Bench::new(1, []).shard.campaign;
    let answer = |seconds| Assignment {
        id: CampaignId(Uuid::nil()),
        spec: campaign.spec.clone(),
        elapsed: Duration::from_secs(seconds),
        started_unix_ms: None,
        cancelled: false,
    };
    // The first answer said 0, and was 20 seconds late. The third is late too.
    for (told, believed_ms) in [(21, 21_000), (15, 22_000), (23, 23_000)] {
        sleep(Duration::from_secs(1)).await;
        campaign.set_clock(&answer(told));
        assert_eq!(campaign.elapsed_ms(), believed_ms);
    }
}
