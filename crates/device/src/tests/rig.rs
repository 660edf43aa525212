//! A small app model, on a simulated phone in process or behind a real adb server.

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tapswarm_core::trace::IncidentKind;
use tapswarm_core::{Action, CrashKind, DriverChoice, Point, Rect, Screen, Serial};
use tapswarm_phone::{App, Connection, Phone, PhoneError, Preparation, Prepared, Rack};
use tapswarm_simulator::{AppModel, Fault, RackOptions, SimulatedRack, TcpRack};
use tapswarm_testkit::{AdbServer, agent_jar, free_port};

use crate::AdbRack;

/// The oldest, the first with runtime permissions, one with the `am_` events, and the newest.
macro_rules! on_every_release {
    ($tests:ident) => {
        $tests!(api_21, 21);
        $tests!(api_23, 23);
        $tests!(api_28, 28);
        $tests!(api_36, 36);
    };
}
pub(super) use on_every_release;

pub const PACKAGE: &str = "org.example.shop";
/// Only there to end a test that hangs.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// The rows of the home screen. The second screen has `Next` too, so a repeated tap shows.
#[derive(Clone, Copy)]
pub enum Row {
    Next,
    Field,
    Quit,
    Java,
    Native,
    Anr,
}

impl Row {
    fn bounds(self) -> Rect {
        Rect::new(0, self as i32 * 200, 1080, self as i32 * 200 + 200)
    }

    pub fn center(self) -> Point {
        self.bounds().center()
    }

    pub fn tap(self) -> Action {
        Action::Tap { at: self.center() }
    }
}

pub fn model() -> Arc<AppModel> {
    let edge = |on: &str, row: Row, to: &str| json!({"on": on, "bounds": row.bounds(), "to": [to]});
    let screen = |name: &str, edges: Value| {
        let node = |class: &str, text: &str, Rect { left, top, right, bottom }: Rect| {
            format!(
                r#"<node text="{text}" class="android.widget.{class}" package="{PACKAGE}" clickable="true" enabled="true" focused="false" bounds="[{left},{top}][{right},{bottom}]""#
            )
        };
        let xml = format!(
            r#"<hierarchy rotation="0">{}>{} />{} /></node></hierarchy>"#,
            node("FrameLayout", "", Rect::new(0, 0, 1080, 1920)),
            node("Button", name, Row::Next.bounds()),
            node("EditText", "", Row::Field.bounds()),
        );
        json!({"id": name, "activity": format!("{PACKAGE}.{name}"), "xml": [xml], "edges": edges})
    };
    let crash = |kind: &str, error: &str, frame: &str| json!({"kind": kind, "error": error, "frames": [frame]});
    let names = ["Home", "Second", "Third", "Held", "Swiped", "Typed"];
    let json = json!({
        "format": 1, "package": PACKAGE, "width": 1080, "height": 1920, "launch": ["Home"],
        "activities": names.map(|name| format!("{PACKAGE}.{name}")),
        "screens": [
            screen("Home", json!([
                edge("tap", Row::Next, "Second"),
                edge("long_tap", Row::Next, "Held"),
                edge("swipe_up", Row::Anr, "Swiped"),
                edge("text", Row::Field, "Typed"),
                edge("tap", Row::Quit, "@close"),
                edge("tap", Row::Java, "@crash:java"),
                edge("tap", Row::Native, "@crash:native"),
                edge("tap", Row::Anr, "@crash:anr"),
            ])),
            screen("Second", json!([edge("tap", Row::Next, "Third")])),
            screen("Third", json!([])), screen("Held", json!([])),
            screen("Swiped", json!([])), screen("Typed", json!([])),
        ],
        "crashes": {
            "java": crash("java", "java.lang.IllegalStateException", "org.example.shop.Cart.pay(Cart.java:41)"),
            "native": crash("native", "SIGSEGV", "libmap.so (draw_tile+347)"),
            "anr": crash("anr", "Input dispatching timed out", "org.example.shop.Cart.sync(Cart.java:95)"),
        },
    });
    Arc::new(AppModel::from_json(json.to_string().as_bytes()).unwrap())
}

pub struct Rig {
    pub rack: Box<dyn Rack>,
    pub phone: Box<dyn Phone>,
    pub driver: DriverChoice,
    /// Absent in process.
    pub adb: Option<(AdbServer, TcpRack)>,
}

impl Rig {
    pub async fn in_process() -> Self {
        let rack = Box::new(SimulatedRack::new(model(), 1));
        let phone = rack.open(&rack.list().await.unwrap()[0].serial).await.unwrap();
        Self { rack, phone, driver: DriverChoice::Auto, adb: None }
    }

    pub async fn over_adb(driver: DriverChoice, api_level: u32) -> Self {
        let options = RackOptions { api_level, ..RackOptions::default() };
        Self::with(driver, Some(agent_jar()), options).await
    }

    pub async fn with(driver: DriverChoice, jar: Option<PathBuf>, options: RackOptions) -> Self {
        // Outages and hangs last until a test ends them.
        let options =
            RackOptions { first_port: free_port(), outage: PATIENCE, hang: PATIENCE, ..options };
        let api_level = options.api_level;
        let (server, phones) =
            (AdbServer::start(), TcpRack::start(model(), options).await.unwrap());
        let serial: Serial = phones.addresses()[0].to_string().parse().unwrap();
        let rack = AdbRack::at((Ipv4Addr::LOCALHOST, server.port()).into(), jar);
        rack.connect(&serial).await.unwrap();
        let phone = rack.open(&serial).await.unwrap();
        assert_eq!(phone.info().api_level, api_level);
        Self { rack: Box::new(rack), phone, driver, adb: Some((server, phones)) }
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
        self.prepare_app(PACKAGE, Vec::new()).await
    }

    /// Prepared, and on the app's home screen.
    pub async fn launched(mut self) -> Self {
        self.prepare().await.unwrap();
        assert_eq!(self.step(Action::Launch).await, "Home");
        self
    }

    pub async fn step(&mut self, action: Action) -> String {
        self.phone.perform(&action).await.unwrap();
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

    /// The text of the one incident since the last news.
    pub async fn only_incident(&mut self, expected: IncidentKind) -> String {
        let mut incidents = self.phone.news(false).await.incidents;
        assert!(incidents.iter().map(|(kind, _)| *kind).eq([expected]), "{incidents:?}");
        incidents.remove(0).1
    }

    pub async fn connection(&self) -> Option<Connection> {
        self.rack.list().await.unwrap().pop().map(|attached| attached.connection)
    }

    pub fn inject(&self, fault: Fault) {
        self.adb.as_ref().unwrap().1.inject(0, fault);
    }

    pub fn mend(&self, fault: Fault) {
        self.adb.as_ref().unwrap().1.mend(0, fault);
    }

    /// Runs a command through the real adb client.
    pub fn shell(&self, command: &str) -> String {
        let output = self.adb.as_ref().unwrap().0.command().args(["shell", command]).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }
}
