//! Results folders with traces in them, and ways to read what was written.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use image::{Rgb, RgbImage};
use serde_json::Value;
use tapswarm_core::trace::{
    CrashRecord, End, EndReason, Header, Outcome, Picture, Ready, Record, ScreenRecord, Step,
    TRACE_FORMAT,
};
use tapswarm_core::{
    Action, Budget, Crash, CrashKind, Flags, HASH_VERSION, Layout, Mode, PhoneInfo, Point, Rect,
    ScreenId, Signature, Size, StateId, StrategyName, Widget,
};
use tempfile::TempDir;

use crate::Summary;

pub const HOSTILE: &str = "</script></pre><img src=x onerror=injected=1><script>injected=1</script>\
                           <!--\"'&amp; ]]> \u{1b}]\0\u{2028}\u{fffe} {{x}} end";
const DISPLAY: Size = Size { width: 1080, height: 1920 };
const ABOVE_THE_BAR: Size = Size { width: 1080, height: 1794 };

pub struct Results(TempDir);

impl Results {
    pub fn of(traces: impl IntoIterator<Item = Trace>) -> Self {
        let results = Self(TempDir::new().unwrap());
        fs::create_dir_all(results.path("traces/pictures")).unwrap();
        for (number, trace) in traces.into_iter().enumerate() {
            results.put(&format!("traces/{number}.jsonl"), trace.lines().concat());
        }
        results
    }

    pub fn dir(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir().join(name)
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// Noise, which no format can compress.
    pub fn put_picture(&self, name: &str, width: u32, height: u32) {
        let mut noise = 1_u32;
        let picture = RgbImage::from_fn(width, height, |_, _| {
            noise = noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let [red, green, blue, _] = noise.to_be_bytes();
            Rgb([red, green, blue])
        });
        picture.save(self.path("traces/pictures").join(name)).unwrap();
    }

    pub fn write(&self) -> Summary {
        crate::write(self.dir()).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text("report.json")).unwrap()
    }

    pub fn page_data(&self) -> Value {
        let page = self.text("report.html");
        let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
        serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
    }

    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Every file below `folder`, by its relative path.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for name in self.names(folder) {
            let name = format!("{folder}/{name}");
            if self.path(&name).is_dir() {
                files.extend(self.files(&name));
            } else {
                files.insert(name.clone(), fs::read(self.path(&name)).unwrap());
            }
        }
        files
    }
}

/// Steps are a second apart. State `n` belongs to activity `n / 10`.
pub struct Trace {
    pub header: Header,
    pub records: Vec<Record>,
    /// Added to every text that comes from the app.
    suffix: &'static str,
    steps: u64,
    current: Option<ScreenId>,
    written: BTreeSet<u64>,
}

impl Trace {
    /// A phone on which the app never became ready.
    pub fn unready(serial: &str) -> Self {
        let header = Header {
            format: TRACE_FORMAT,
            hash: HASH_VERSION,
            package: "com.example.shop".parse().unwrap(),
            strategy: StrategyName::Fastbot,
            mode: Mode::Collaborative,
            budget: Budget::default(),
            seed: u64::MAX,
            shard: 0,
            phone: PhoneInfo {
                serial: serial.parse().unwrap(),
                model: "Pixel 8".to_owned(),
                api_level: 34,
                abis: Vec::new(),
                display: DISPLAY,
                simulated_app: None,
                is_jvm: false,
            },
            host: None,
            started_unix_ms: None,
        };
        let written = BTreeSet::new();
        Self { header, records: Vec::new(), suffix: "", steps: 0, current: None, written }
    }

    pub fn new(serial: &str) -> Self {
        Self::unready(serial).record(Record::Ready(ready(0..3)))
    }

    pub fn hostile(mut self) -> Self {
        self.suffix = HOSTILE;
        self.header.host = Some(HOSTILE.to_owned());
        self.header.phone.model = HOSTILE.to_owned();
        self
    }

    pub fn record(mut self, record: Record) -> Self {
        self.records.push(record);
        self
    }

    pub fn launch(self, state: u64) -> Self {
        self.step_to(Action::Launch, state)
    }

    pub fn tap(self, state: u64) -> Self {
        self.step_to(tap(), state)
    }

    pub fn step_to(mut self, action: Action, state: u64) -> Self {
        if self.written.insert(state) {
            let widget = |top, text: String, flags| Widget {
                text,
                bounds: Rect::new(40, top, 1040, top + 160),
                flags,
                ..Widget::default()
            };
            let widgets = vec![
                widget(100, format!("Shelf {state}x"), Flags::empty()),
                widget(520, format!("Buy{}", self.suffix), Flags::CLICKABLE),
            ];
            self.records.push(Record::Screen(ScreenRecord {
                title: None,
                name: None,
                same_screen: Vec::new(),
                id: ScreenId(state),
                state: StateId(state),
                activity: activity(state / 10) + self.suffix,
                layout: Layout { size: ABOVE_THE_BAR, widgets },
            }));
        }
        self.step(action, Outcome::Screen(ScreenId(state)))
    }

    pub fn step(mut self, action: Action, outcome: Outcome) -> Self {
        let from = self.current;
        self.current = if let Outcome::Screen(screen) = outcome { Some(screen) } else { None };
        let target = from.and(action.landing()).map(|_| format!("Button \"Buy{}\"", self.suffix));
        let index = self.steps;
        self.steps += 1;
        let (at_ms, reason) = (self.steps * 1000, "untried".to_owned());
        self.record(Record::Step(Step {
            motif: None,
            index,
            at_ms,
            from,
            action,
            target,
            reason,
            advice: None,
            outcome,
        }))
    }

    /// A tap that crashes the app. `pictures` belong to the last steps.
    pub fn crash(self, signature: u64, pictures: &[&str]) -> Self {
        self.step(tap(), Outcome::Crashed).logged(CrashKind::Java, signature, pictures)
    }

    pub fn logged(self, kind: CrashKind, signature: u64, pictures: &[&str]) -> Self {
        let suffix = self.suffix;
        let first_pictured = self.steps - pictures.len() as u64;
        let record = CrashRecord {
            at_ms: self.steps * 1000,
            after_step: self.steps.checked_sub(1),
            is_replayed: false,
            crash: Crash {
                kind,
                package: self.header.package.to_string(),
                error: format!("java.lang.IllegalStateException{suffix}"),
                message: format!("cart {signature} is gone{suffix}"),
                signature: Signature(signature),
                former_signature: None,
                location: Some(format!("com.example.shop.Cart.pay(Cart.java:7){suffix}")),
                stack: format!("IllegalStateException{suffix}\n\tat com.example.shop.Cart.pay"),
            },
            log: if pictures.is_empty() { String::new() } else { format!("E Shop: bye{suffix}") },
            pictures: (first_pictured..)
                .zip(pictures)
                .map(|(step, file)| Picture { step, file: (*file).to_owned() })
                .collect(),
        };
        self.record(if kind.is_crash() { Record::Crash(record) } else { Record::Finding(record) })
    }

    pub fn end(self, reason: EndReason, detail: &str) -> Self {
        let at_ms = self.steps * 1000;
        self.record(Record::End(End { at_ms, reason, detail: detail.to_owned() }))
    }

    pub fn finish(self) -> Self {
        self.end(EndReason::Budget, "")
    }

    pub fn lines(self) -> Vec<String> {
        let records = [Record::Header(self.header)].into_iter().chain(self.records);
        records.map(|record| serde_json::to_string(&record).unwrap() + "\n").collect()
    }
}

pub fn tap() -> Action {
    Action::Tap { at: Point::new(540, 600) }
}

pub fn activity(number: u64) -> String {
    format!("com.example.shop.Aisle{number}Activity")
}

pub fn ready(activities: std::ops::Range<u64>) -> Ready {
    Ready {
        at_ms: 0,
        driver: "agent".to_owned(),
        version: Some("2.1".to_owned()),
        activities: activities.map(activity).collect(),
        simulator: None,
        code: None,
    }
}
