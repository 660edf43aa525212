//! Instruments with at most one label. Its values are `&'static str`, so no serial, team or app
//! can become one, and the number of series is fixed when the program is built.

use std::sync::OnceLock;
use std::time::Duration;

/// Makes the recorder for an instrument's name and help. One that is made earlier records nothing.
pub static EXPORTER: OnceLock<fn(Kind, &'static str, &'static str) -> Recorder> = OnceLock::new();

/// Takes a measurement, with its label's name and value.
pub type Recorder = Box<dyn Fn(f64, Option<(&'static str, &'static str)>) + Send + Sync>;

pub enum Kind {
    Counter,
    Gauge,
    Histogram(Scale),
}

pub enum Scale {
    /// Seconds, from half a millisecond to ten seconds.
    Brief,
    /// Seconds, from one second to two hours.
    Long,
    /// From 1 to 1,024.
    Count,
}

pub struct Counter(Instrument);
pub struct Gauge(Instrument);
pub struct Histogram(Instrument);

struct Instrument {
    label: &'static str,
    recorder: Option<Recorder>,
}

impl Instrument {
    fn new(kind: Kind, label: &'static str, name: &'static str, help: &'static str) -> Self {
        Self { label, recorder: EXPORTER.get().map(|export| export(kind, name, help)) }
    }

    fn record(&self, measurement: f64, value: Option<&'static str>) {
        if let Some(record) = &self.recorder {
            record(measurement, value.map(|value| (self.label, value)));
        }
    }
}

impl Counter {
    pub fn new(name: &'static str, help: &'static str) -> Self {
        let counter = Self::by("", &[], name, help);
        counter.add(0);
        counter
    }

    /// The series of `values` start at zero, so that a rate shows their first event.
    pub fn by(
        label: &'static str,
        values: &[&'static str],
        name: &'static str,
        help: &'static str,
    ) -> Self {
        let counter = Self(Instrument::new(Kind::Counter, label, name, help));
        values.iter().for_each(|value| counter.add_to(value, 0));
        counter
    }

    pub fn add(&self, count: u64) {
        self.0.record(count as f64, None);
    }

    pub fn add_to(&self, value: &'static str, count: u64) {
        self.0.record(count as f64, Some(value));
    }
}

impl Gauge {
    pub fn new(name: &'static str, help: &'static str) -> Self {
        Self::by("", name, help)
    }

    pub fn by(label: &'static str, name: &'static str, help: &'static str) -> Self {
        Self(Instrument::new(Kind::Gauge, label, name, help))
    }

    pub fn set(&self, level: impl Into<f64>) {
        self.0.record(level.into(), None);
    }

    pub fn set_for(&self, value: &'static str, count: usize) {
        self.0.record(count as f64, Some(value));
    }
}

impl Histogram {
    pub fn new(scale: Scale, name: &'static str, help: &'static str) -> Self {
        Self::by("", scale, name, help)
    }

    pub fn by(label: &'static str, scale: Scale, name: &'static str, help: &'static str) -> Self {
        Self(Instrument::new(Kind::Histogram(scale), label, name, help))
    }

    pub fn count(&self, count: usize) {
        self.0.record(count as f64, None);
    }

    pub fn time(&self, time: Duration) {
        self.0.record(time.as_secs_f64(), None);
    }

    pub fn time_for(&self, value: &'static str, time: Duration) {
        self.0.record(time.as_secs_f64(), Some(value));
    }
}
