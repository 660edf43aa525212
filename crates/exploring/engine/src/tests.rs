//! The step loop against a scripted phone, on a paused clock.

mod doubts;
mod jvm;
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

use crate::{
    AppUnderTest, Campaign, CampaignRules, HealthLimits, Link, LinkError, Services, Shard,
    ShardHandle, Stop,
};

const THROTTLE: Duration = Duration::from_secs(1);

/// What the phone shows at one look. After the script, it shows the app.
#[derive(Clone)]
enum Scene {
    Window(&'static str, &'static str),
    Raw(&'static str),
    Crashed(CrashKind, &'static str),
    Error(PhoneError),
    /// The app, which has hit the probes of these bits.
    Covering(u8),
    /// The launcher, since the app has died of this limit.
    Lacking(&'static str),
}

const APP: Scene = Scene::Window("a.b", "a.b:id/next");
const HOME: Scene = Scene::Window("launcher", "");
const BROWSER: Scene = Scene::Window("browser", "");
const LOCKED: Scene = Scene::Window("com.android.systemui", "");

fn throttled() -> Exploration {
    Exploration { throttle: THROTTLE, ..Exploration::default() }
}

fn prepared() -> Prepared {
    let home_package = Some("launcher".to_owned());
    Prepared {
        keyboard_package: None,
        density: None,
        driver: "script",
        version: None,
        activities: Vec::new(),
        strings: Vec::new(),
        links: Vec::new(),
        home_package,
        simulator: None,
        code: None,
    }
}

struct ScriptedPhone {
    info: PhoneInfo,
    script: VecDeque<Scene>,
    news: News,
    health: Health,
    returns: bool,
    acted_at: Vec<Instant>,
    /// The actions that fail, by their numbers from 0.
    failing: &'static [usize],
    unlocks: u32,
    observations: u64,
    hits: u8,
    /// A JVM phone's clock starts here, and moves only by its pauses.
    epoch: Instant,
    skipped: Duration,
}

#[async_trait]
impl Phone for ScriptedPhone {
    fn info(&self) -> &PhoneInfo {
        &self.info
    }

    async fn health(&mut self) -> Result<Health, PhoneError> {
        Ok(self.health)
    }

    async fn prepare(&mut self, _: &App, _: &Preparation) -> Result<Prepared, PhoneError> {
        Ok(Prepared { code: self.info.is_jvm.then(jvm::code_map), ..prepared() })
    }

    async fn reset(&mut self) -> Result<(), PhoneError> {
        Ok(())
    }

    async fn observe(&mut self) -> Result<Observation, PhoneError> {
        self.observations += 1;
        let window = |package: &str, id: &str| {
            format!(
                r#"<hierarchy><node package="{package}" bounds="[0,0][100,200]"><node class="Button" resource-id="{id}"
                clickable="true" bounds="[10,20][30,40]"/></node></hierarchy>"#
            )
        };
        let xml = match self.script.pop_front().unwrap_or(APP) {
            Scene::Window(package, id) => window(package, id),
            Scene::Raw(xml) => xml.to_owned(),
            Scene::Error(error) => return Err(error),
            Scene::Covering(hits) => {
                self.hits |= hits;
                window("a.b", "a.b:id/next")
            }
            Scene::Lacking(error) => {
                self.news.unsupported.push(Unsupported { error: error.to_owned(), location: None });
                window("launcher", "")
            }
            Scene::Crashed(kind, front) => {
                let (package, error, message, stack) = Default::default();
                let crash = Crash {
                    kind,
                    package,
                    error,
                    message,
                    signature: Signature(7),
                    former_signature: None,
                    location: None,
                    stack,
                };
                self.news.crashes.push(LoggedCrash { crash, log: "the log".to_owned() });
                window(front, "")
            }
        };
        Ok(Observation { xml: xml.into(), activity: None })
    }

    async fn perform(&mut self, _: &Action) -> Result<(), PhoneError> {
        let fails = self.failing.contains(&self.acted_at.len());
        self.acted_at.push(Instant::now());
        if fails { Err(PhoneError::failed("no answer")) } else { Ok(()) }
    }

    async fn settle(&mut self, pause: Duration) {
        if self.info.is_jvm { self.skipped += pause } else { sleep(pause).await }
    }

    fn clock(&self) -> Instant {
        if self.info.is_jvm { self.epoch + self.skipped } else { Instant::now() }
    }

    async fn coverage(&mut self) -> Result<Vec<u8>, PhoneError> {
        Ok(jvm::execution_data(std::mem::take(&mut self.hits)))
    }

    async fn screenshot(&mut self) -> Result<Option<Screenshot>, PhoneError> {
        Ok(Some(Screenshot::encoded(ImageFormat::Png, vec![self.acted_at.len() as u8])))
    }

    async fn news(&mut self, _: bool) -> News {
        std::mem::take(&mut self.news)
    }

    async fn unlock(&mut self) -> Result<(), PhoneError> {
        self.unlocks += 1;
        Ok(())
    }

    async fn reconnect(&mut self, patience: Duration) -> Result<(), PhoneError> {
        sleep(if self.returns { THROTTLE } else { patience }).await;
        if self.returns { Ok(()) } else { Err(PhoneError::gone("still unplugged")) }
    }

    async fn score(&mut self) -> SimulatorScore {
        SimulatorScore::default()
    }

    async fn release(&mut self, _: bool) -> Result<(), PhoneError> {
        Ok(())
    }
}

struct FolderLink(TempDir);

#[async_trait]
impl Link for FolderLink {
    async fn sync(&self, _: HostReport) -> Result<Orders, LinkError> {
        Err(LinkError::Unavailable("a shard never syncs".into()))
    }

    async fn apks(&self, _: &[Digest]) -> Result<Vec<PathBuf>, LinkError> {
        Ok(Vec::new())
    }

    fn trace_folder(&self, _: &LeaseOrder) -> PathBuf {
        self.0.path().to_owned()
    }

    fn congestion(&self) -> Option<String> {
        None
    }

    async fn deliver(&self, _: &LeaseOrder) {}
}

struct Bench {
    phone: ScriptedPhone,
    link: Arc<FolderLink>,
    shard: Shard,
    handle: ShardHandle,
}

impl Bench {
    fn new(steps: u64, script: impl IntoIterator<Item = Scene>) -> Self {
        Self::of_kind(false, steps, script)
    }

    fn on_jvm(steps: u64, script: impl IntoIterator<Item = Scene>) -> Self {
        Self::of_kind(true, steps, script)
    }

    fn of_kind(is_jvm: bool, steps: u64, script: impl IntoIterator<Item = Scene>) -> Self {
        let serial: Serial = "../10.0.0.1:5555".parse().unwrap();
        let exploration = Exploration {
            mode: Mode::Collaborative,
            budget: Budget { duration: None, steps: Some(steps) },
            throttle: THROTTLE,
            seed: 1,
            driver: DriverChoice::Auto,
            clear_data: false,
            grant_permissions: true,
            screenshots: 2,
            ..Exploration::default()
        };
        let mut spec = CampaignSpec::new("a.b".parse().unwrap(), exploration);
        spec.selector.jvm = is_jvm;
        let id = CampaignId(Uuid::nil());
        let assignment = Assignment {
            id,
            spec,
            elapsed: Duration::ZERO,
            started_unix_ms: None,
            cancelled: false,
        };
        let strategy = StrategyName::Fastbot;
        let lease = LeaseOrder {
            secrets: Default::default(),
            fence: Fence(1),
            campaign: id,
            serial: serial.clone(),
            shard: 0,
            strategy,
            steps: Some(steps),
            stop: false,
        };
        let (shard, handle) = Shard::new(
            lease,
            Arc::new(Campaign::new(&assignment)),
            Instant::now() + THROTTLE * 10_000,
        );
        let info = PhoneInfo {
            serial,
            model: String::new(),
            api_level: 34,
            abis: Vec::new(),
            display: Size::default(),
            simulated_app: None,
            is_jvm,
        };
        let (news, health, acted_at) = Default::default();
        let phone = ScriptedPhone {
            info,
            script: script.into_iter().collect(),
            news,
            health,
            returns: true,
            acted_at,
            failing: &[],
            unlocks: 0,
            observations: 0,
            hits: 0,
            epoch: Instant::now(),
            skipped: Duration::ZERO,
        };
        Self { phone, link: Arc::new(FolderLink(TempDir::new().unwrap())), shard, handle }
    }

    async fn run(&mut self) -> Ran {
        let graphs = Arc::new(MemoryGraphs::new(|| Instant::now().into_std()));
        let services = Services { graphs: graphs.clone(), ..services(&self.link) };
        let end = self.shard.run(&mut self.phone, &services).await;
        let learned = graphs.knowledge(&"a.b".parse().unwrap()).counts().count();
        let file = File::open(self.link.0.path().join("0000-___10_0_0_1_5555.jsonl")).unwrap();
        let (_, reader) = TraceReader::open(BufReader::new(file)).unwrap();
        Ran { end, learned, records: reader.map(Result::unwrap).collect() }
    }
}

fn services(link: &Arc<FolderLink>) -> Services {
    Services {
        advisor: None,
        graphs: Arc::new(MemoryGraphs::new(|| Instant::now().into_std())),
        link: link.clone(),
        relay: Arc::new(tapswarm_relay::MemoryRelay::default()),
        health: HealthLimits { min_battery_percent: 10, max_temperature_celsius: 45.0 },
        shared_host: None,
    }
}

struct Ran {
    end: ShardEnd,
    /// How many outcomes are kept for later campaigns.
    learned: usize,
    records: Vec<Record>,
}

impl Ran {
    fn steps(&self) -> Vec<&Step> {
        self.records
            .iter()
            .filter_map(|record| if let Record::Step(step) = record { Some(step) } else { None })
            .collect()
    }

    fn reasons(&self) -> Vec<&str> {
        self.steps().into_iter().map(|step| step.reason.as_str()).collect()
    }

    fn incidents(&self) -> Vec<IncidentKind> {
        self.records
            .iter()
            .filter_map(
                |record| if let Record::Incident(it) = record { Some(it.kind) } else { None },
            )
            .collect()
    }

    fn end_reason(&self) -> Option<EndReason> {
        if let Some(Record::End(end)) = self.records.last() { Some(end.reason) } else { None }
    }
}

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
