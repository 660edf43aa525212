//! A rack and its one phone, with the steps that the checks share.

use std::path::PathBuf;
use std::time::Duration;

use tapswarm_core::{Action, CrashKind, DriverChoice, Screen};
use tapswarm_phone::{App, Phone, PhoneError, Preparation, Prepared, Rack};
use tapswarm_simulator::SimulatedRack;

use crate::{PACKAGE, model};

/// Only there to end a test that hangs.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Subject {
    pub rack: Box<dyn Rack>,
    pub phone: Box<dyn Phone>,
    pub driver: DriverChoice,
    /// What `prepare` must call the driver.
    pub driver_name: &'static str,
    /// Empty where the phone has the app already.
    pub apks: Vec<PathBuf>,
    /// How long the app needs after an action. A model needs no time.
    pub pause: Duration,
}

impl Subject {
    pub async fn new(rack: Box<dyn Rack>, driver_name: &'static str) -> Self {
        let phone = rack.open(&rack.list().await.unwrap()[0].serial).await.unwrap();
        let (driver, pause) = (DriverChoice::Auto, Duration::ZERO);
        Self { rack, phone, driver, driver_name, apks: Vec::new(), pause }
    }

    pub async fn in_process() -> Self {
        Self::new(Box::new(SimulatedRack::new(model(), 1)), "simulator").await
    }

    pub async fn prepare_app(
        &mut self,
        package: &str,
        apks: Vec<PathBuf>,
    ) -> Result<Prepared, PhoneError> {
        let preparation =
            Preparation { driver: self.driver, clear_data: true, grant_permissions: true, seed: 0 };
        self.phone.prepare(&App { package: package.parse().unwrap(), apks }, &preparation).await
    }

    pub async fn prepare(&mut self) -> Result<Prepared, PhoneError> {
        self.prepare_app(PACKAGE, self.apks.clone()).await
    }

    /// Prepares the phone, and leaves it on the app's home screen.
    pub async fn launch(&mut self) {
        self.prepare().await.unwrap();
        assert_eq!(self.step(Action::Launch).await, "Home");
    }

    pub async fn act(&mut self, action: &Action) {
        self.phone.perform(action).await.unwrap();
        if !self.pause.is_zero() {
            self.phone.settle(self.pause).await;
        }
    }

    pub async fn step(&mut self, action: Action) -> String {
        self.act(&action).await;
        self.place().await
    }

    /// The app's screen by its name, on which dump and activity must agree, or another package.
    pub async fn place(&mut self) -> String {
        let observation = self.phone.observe().await.unwrap();
        let screen = Screen::parse(&observation.xml).unwrap();
        let front = screen.front_package().unwrap_or_default();
        if front != PACKAGE {
            return front.to_owned();
        }
        let (_, title) = screen.front_nodes().find(|(_, it)| it.class.ends_with("Button")).unwrap();
        assert_eq!(observation.activity.unwrap().class, format!("{PACKAGE}.{}", title.text()));
        title.text().into_owned()
    }

    pub async fn crashes(&mut self) -> Vec<CrashKind> {
        self.phone.news(true).await.crashes.iter().map(|logged| logged.crash.kind).collect()
    }
}
