//! Drives the probe APK by its buttons' labels. `samples/probe/README.md` says what each does.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use tapswarm_contract::{PACKAGE, Subject};
use tapswarm_core::{Action, Node, Point};
use tapswarm_phone::{News, Observation};
use tokio::runtime::Runtime;

use super::machine::subject;

/// A campaign's usual one.
pub const PAUSE: Duration = Duration::from_millis(800);

pub type Check = fn(&mut Probe);

/// Names each check, for [`Probe::run`].
macro_rules! checks {
    ($($check:ident),* $(,)?) => {
        [$((stringify!($check), $check as $crate::jvm::probe::Check)),*]
    };
}
pub(super) use checks;

pub struct Probe {
    pub subject: Subject,
    pub runtime: Runtime,
}

impl Probe {
    /// Runs all checks on one phone, also after one has failed. `ONLY_CHECK` picks some by name.
    pub fn run(checks: &[(&str, Check)]) {
        let runtime = Runtime::new().expect("a runtime");
        let mut probe = Self { subject: runtime.block_on(subject()), runtime };
        let wanted = std::env::var("ONLY_CHECK").unwrap_or_default();
        let mut failed = Vec::new();
        for (name, check) in checks.iter().filter(|(name, _)| name.contains(&wanted)) {
            eprintln!("check: {name}");
            if catch_unwind(AssertUnwindSafe(|| check(&mut probe))).is_err() {
                failed.push(name);
            }
        }
        probe.runtime.block_on(probe.subject.phone.release(true)).expect("the phone is released");
        assert!(failed.is_empty(), "{failed:#?}");
    }

    /// Clears the app's data, launches it, and opens a topic above its home screen.
    pub fn start(&mut self, topic: &str) -> &mut Self {
        self.runtime.block_on(self.subject.launch());
        self.open(topic)
    }

    /// Launches the app afresh with the data that it has, and opens a topic.
    pub fn relaunch(&mut self, topic: &str) -> &mut Self {
        self.act(Action::Launch).open(topic)
    }

    pub fn open(&mut self, topic: &str) -> &mut Self {
        self.act(Action::Open { link: format!("probe://{topic}") })
    }

    pub fn act(&mut self, action: Action) -> &mut Self {
        self.runtime.block_on(self.subject.act(&action));
        self
    }

    pub fn back(&mut self) -> &mut Self {
        self.act(Action::Back)
    }

    pub fn wait(&mut self, seconds: u64) -> &mut Self {
        self.runtime.block_on(self.subject.phone.settle(Duration::from_secs(seconds)));
        self
    }

    #[track_caller]
    pub fn observe(&mut self) -> Observation {
        self.runtime.block_on(self.subject.phone.observe()).expect("the screen can be read")
    }

    /// The middle and the text of the first widget in front that fits.
    #[track_caller]
    pub fn find(&mut self, what: &str, fits: impl Fn(&Node<'_>) -> bool) -> (Point, String) {
        let observation = self.observe();
        let screen = tapswarm_core::Screen::parse(&observation.xml).expect("the dump is sound");
        let Some((_, node)) = screen.front_nodes().find(|(_, node)| fits(node)) else {
            let texts: Vec<_> = screen.front_nodes().map(|(_, node)| node.text()).collect();
            panic!("no {what:?} in {:?} among {texts:?}; {:?}", observation.activity, self.news());
        };
        (node.bounds.center(), node.text().into_owned())
    }

    #[track_caller]
    pub fn place_of(&mut self, label: &str) -> Point {
        let has_label = |node: &Node<'_>| {
            [node.text(), node.description()].iter().any(|text| text.eq_ignore_ascii_case(label))
        };
        self.find(label, has_label).0
    }

    #[track_caller]
    pub fn with_id(&mut self, id: &str) -> (Point, String) {
        self.find(id, |node| node.id().ends_with(&format!(":id/{id}")))
    }

    #[track_caller]
    pub fn tap(&mut self, label: &str) -> &mut Self {
        let at = self.place_of(label);
        self.act(Action::Tap { at })
    }

    #[track_caller]
    pub fn type_into(&mut self, id: &str, text: &str) -> &mut Self {
        let at = self.with_id(id).0;
        self.act(Action::Text { at, text: text.to_owned() })
    }

    /// Each line must be among the results. One that ends in `…` need only start so.
    #[track_caller]
    pub fn shows(&mut self, lines: &[&str]) -> &mut Self {
        let results = self.with_id("results").1;
        for line in lines {
            let fits = |shown: &str| {
                line.strip_suffix('…').map_or(shown == *line, |start| shown.starts_with(start))
            };
            assert!(results.lines().any(fits), "no {line:?} in {results:?}");
        }
        self
    }

    #[track_caller]
    pub fn result(&mut self, key: &str) -> Option<String> {
        let (results, start) = (self.with_id("results").1, format!("{key}: "));
        results.lines().find_map(|line| line.strip_prefix(&start)).map(str::to_owned)
    }

    /// These lifecycle calls, separated by spaces, came in this order, perhaps among others.
    #[track_caller]
    pub fn has_seen(&mut self, calls: &str) -> &mut Self {
        let events = self.with_id("events").1;
        let mut seen = events.lines();
        for call in calls.split_whitespace() {
            assert!(seen.any(|event| event == call), "no {call} in its place in {events:?}");
        }
        self
    }

    /// By the activity's simple name.
    #[track_caller]
    pub fn is_on(&mut self, activity: &str) -> &mut Self {
        let front = self.observe().activity.map(|component| component.class).unwrap_or_default();
        assert_eq!(front.rsplit('.').next(), Some(activity), "{:?}", self.news());
        self
    }

    #[track_caller]
    pub fn is_outside(&mut self) -> &mut Self {
        let observation = self.observe();
        let screen = tapswarm_core::Screen::parse(&observation.xml).expect("the dump is sound");
        assert!(screen.front_package().is_some_and(|front| front != PACKAGE), "{observation:?}");
        self
    }

    pub fn news(&mut self) -> News {
        News { log_lines: 0, ..self.runtime.block_on(self.subject.phone.news(true)) }
    }

    /// Nothing has crashed, and nothing was unsupported.
    #[track_caller]
    pub fn is_calm(&mut self) -> &mut Self {
        assert_eq!(self.news(), News::default());
        self
    }
}
