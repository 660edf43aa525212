//! A campaign's live progress: a bar in a terminal, and a line now and then anywhere else.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use tapswarm_protocol::{CampaignStatus, Phase};

use crate::terminal::{self, BARS};

/// On the wall's clock, which virtual time does not hurry.
const REDRAW_EVERY: Duration = Duration::from_millis(100);
const LINE_EVERY: Duration = Duration::from_secs(10);
const BAR_UNITS: u64 = 1000;

pub struct Progress {
    bar: ProgressBar,
    shown: Option<(Instant, Phase, String)>,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:16.cyan/dim} {percent:>3}% {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self { bar: BARS.add(ProgressBar::new(BAR_UNITS).with_style(style)), shown: None }
    }

    pub fn show(&mut self, status: &CampaignStatus) {
        let pause = if BARS.is_hidden() { LINE_EVERY } else { REDRAW_EVERY };
        let is_fresh = |(at, phase, note): &(Instant, Phase, String)| {
            at.elapsed() < pause && *phase == status.phase && *note == status.note
        };
        if status.phase == Phase::Finished || self.shown.as_ref().is_some_and(is_fresh) {
            return;
        }
        self.shown = Some((Instant::now(), status.phase, status.note.clone()));
        if BARS.is_hidden() {
            terminal::tell(format_args!("{:>3.0}% {}", 100.0 * done(status), describe(status)));
        } else {
            self.bar.set_message(describe(status).replace(char::is_control, " "));
            self.bar.set_position((done(status) * BAR_UNITS as f64) as u64);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// The share spent of whichever budget is nearer its end.
fn done(status: &CampaignStatus) -> f64 {
    let duration = status.spec.exploration.budget.duration;
    let of_time = duration.map_or(0.0, |duration| status.elapsed.div_duration_f64(duration));
    let of_steps = status.steps_planned.map_or(0.0, |all| status.steps as f64 / all.max(1) as f64);
    of_time.max(of_steps).min(1.0)
}

fn describe(status: &CampaignStatus) -> String {
    let has_explored = status.steps_planned.is_some_and(|all| all > 0 && status.steps >= all);
    match status.phase {
        Phase::Queued | Phase::Running if !status.note.is_empty() => status.note.clone(),
        Phase::Queued => "queued".to_owned(),
        Phase::Running if has_explored && status.crashes > 0 => format!(
            "{}, replaying {}",
            clock(status.elapsed),
            counted(status.crashes, "crash", "crashes")
        ),
        Phase::Running => format!(
            "{}, {}, {}, {}, {}, {}/{} activities, {}",
            clock(status.elapsed),
            counted(status.phones as u64, "phone", "phones"),
            counted(status.steps, "step", "steps"),
            counted(status.states, "state", "states"),
            counted(status.screens, "screen", "screens"),
            status.activities_visited,
            status.activities_total,
            counted(status.crashes, "crash", "crashes"),
        ),
        Phase::Stopping => "stopping the phones".to_owned(),
        Phase::Reporting | Phase::Finished => "writing the report".to_owned(),
    }
}

pub fn clock(elapsed: Duration) -> String {
    let seconds = elapsed.as_secs();
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

pub fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
