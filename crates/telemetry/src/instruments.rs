//! Instruments with at most one label. Its values are `&'static str`, so no serial, team or app
//! can become one, and the number of series is fixed when the program is built.

use std::time::Duration;

use opentelemetry::metrics::{self, Meter};
use opentelemetry::{KeyValue, global};

#[derive(Clone, Copy)]
pub enum Scale {
    /// Seconds, from half a millisecond to ten seconds.
    Brief,
    /// Seconds, from one second to two hours.
    Long,
    /// From 1 to 1,024.
    Count,
}

pub struct Counter(metrics::Counter<u64>, &'static str);
pub struct Gauge(metrics::Gauge<f64>, &'static str);
pub struct Histogram(metrics::Histogram<f64>, &'static str);

fn meter() -> Meter {
    global::meter("tapswarm")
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
        let counter = Self(meter().u64_counter(name).with_description(help).build(), label);
        values.iter().for_each(|value| counter.add_to(value, 0));
        counter
    }

    pub fn add(&self, count: u64) {
        self.0.add(count, &[]);
    }

    pub fn add_to(&self, value: &'static str, count: u64) {
        self.0.add(count, &[KeyValue::new(self.1, value)]);
    }
}

impl Gauge {
    pub fn new(name: &'static str, help: &'static str) -> Self {
        Self::by("", name, help)
    }

    pub fn by(label: &'static str, name: &'static str, help: &'static str) -> Self {
        Self(meter().f64_gauge(name).with_description(help).build(), label)
    }

    pub fn set(&self, level: impl Into<f64>) {
        self.0.record(level.into(), &[]);
    }

    pub fn set_for(&self, value: &'static str, count: usize) {
        self.0.record(count as f64, &[KeyValue::new(self.1, value)]);
    }
}

impl Histogram {
    pub fn new(scale: Scale, name: &'static str, help: &'static str) -> Self {
        Self::by("", scale, name, help)
    }

    pub fn by(label: &'static str, scale: Scale, name: &'static str, help: &'static str) -> Self {
        let bounds = match scale {
            Scale::Brief => {
                vec![0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1., 2.5, 10.]
            }
            Scale::Long => vec![1., 2., 5., 15., 30., 60., 120., 300., 600., 1800., 7200.],
            Scale::Count => (0..=10).map(|power| f64::from(1 << power)).collect(),
        };
        let builder = meter();
        Self(
            builder.f64_histogram(name).with_description(help).with_boundaries(bounds).build(),
            label,
        )
    }

    pub fn count(&self, count: usize) {
        self.0.record(count as f64, &[]);
    }

    pub fn time(&self, time: Duration) {
        self.0.record(time.as_secs_f64(), &[]);
    }

    pub fn time_for(&self, value: &'static str, time: Duration) {
        self.0.record(time.as_secs_f64(), &[KeyValue::new(self.1, value)]);
    }
}
