//! A phone that shows what a test has scripted, and a shard to run on it.

use super::*;

pub(super) const THROTTLE: Duration = Duration::from_secs(1);

/// What the phone shows at one look. After the script, it shows the app.
#[derive(Clone)]
pub(super) enum Scene {
    Window(&'static str, &'static str),
    Raw(&'static str),
    Crashed(CrashKind, &'static str),
    Error(PhoneError),
    /// The app, which has hit the probes of these bits.
    Covering(u8),
    /// The launcher, since the app has died of this limit.
    Lacking(&'static str),
}

pub(super) const APP: Scene = Scene::Window("a.b", "a.b:id/next");
pub(super) const HOME: Scene = Scene::Window("launcher", "");
pub(super) const BROWSER: Scene = Scene::Window("browser", "");
pub(super) const LOCKED: Scene = Scene::Window("com.android.systemui", "");

pub(super) fn throttled() -> Exploration {
    Exploration { throttle: THROTTLE, ..Exploration::default() }
}

pub(super) fn prepared() -> Prepared {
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

pub(super) struct ScriptedPhone {
    pub(super) info: PhoneInfo,
    pub(super) script: VecDeque<Scene>,
    pub(super) news: News,
    pub(super) health: Health,
    pub(super) returns: bool,
    pub(super) acted_at: Vec<Instant>,
    /// The actions that fail, by their numbers from 0.
    pub(super) failing: &'static [usize],
    pub(super) unlocks: u32,
    pub(super) observations: u64,
    pub(super) hits: u8,
    /// A JVM phone's clock starts here, and moves only by its pauses.
    pub(super) epoch: Instant,
    pub(super) skipped: Duration,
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

pub(super) struct FolderLink(pub(super) TempDir);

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

pub(super) struct Bench {
    pub(super) phone: ScriptedPhone,
    pub(super) link: Arc<FolderLink>,
    pub(super) shard: Shard,
    pub(super) handle: ShardHandle,
}

impl Bench {
    pub(super) fn new(steps: u64, script: impl IntoIterator<Item = Scene>) -> Self {
        Self::of_kind(false, steps, script)
    }

    pub(super) fn on_jvm(steps: u64, script: impl IntoIterator<Item = Scene>) -> Self {
        Self::of_kind(true, steps, script)
    }

    pub(super) fn of_kind(
        is_jvm: bool,
        steps: u64,
        script: impl IntoIterator<Item = Scene>,
    ) -> Self {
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

    pub(super) async fn run(&mut self) -> Ran {
        let graphs = Arc::new(MemoryGraphs::new(|| Instant::now().into_std()));
        let services = Services { graphs: graphs.clone(), ..services(&self.link) };
        let end = self.shard.run(&mut self.phone, &services).await;
        let learned =
            graphs.knowledge(&Name::default(), &"a.b".parse().unwrap()).counts.counts().count();
        let file = File::open(self.link.0.path().join("0000-___10_0_0_1_5555.jsonl")).unwrap();
        let (_, reader) = TraceReader::open(BufReader::new(file)).unwrap();
        Ran { end, learned, records: reader.map(Result::unwrap).collect() }
    }
}

pub(super) fn services(link: &Arc<FolderLink>) -> Services {
    Services {
        advisor: None,
        graphs: Arc::new(MemoryGraphs::new(|| Instant::now().into_std())),
        link: link.clone(),
        relay: Arc::new(tapswarm_relay::MemoryRelay::default()),
        health: HealthLimits { min_battery_percent: 10, max_temperature_celsius: 45.0 },
        shared_host: None,
    }
}

pub(super) struct Ran {
    pub(super) end: ShardEnd,
    /// How many outcomes are kept for later campaigns.
    pub(super) learned: usize,
    pub(super) records: Vec<Record>,
}

impl Ran {
    pub(super) fn steps(&self) -> Vec<&Step> {
        self.records
            .iter()
            .filter_map(|record| if let Record::Step(step) = record { Some(step) } else { None })
            .collect()
    }

    pub(super) fn reasons(&self) -> Vec<&str> {
        self.steps().into_iter().map(|step| step.reason.as_str()).collect()
    }

    pub(super) fn incidents(&self) -> Vec<IncidentKind> {
        self.records
            .iter()
            .filter_map(
                |record| if let Record::Incident(it) = record { Some(it.kind) } else { None },
            )
            .collect()
    }

    pub(super) fn end_reason(&self) -> Option<EndReason> {
        if let Some(Record::End(end)) = self.records.last() { Some(end.reason) } else { None }
    }
}
