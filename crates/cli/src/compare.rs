//! `tapswarm compare`: what one campaign reached and found that another did not.

use std::path::PathBuf;

use serde_json::json;
use tapswarm_config::read_baseline;

use crate::exit::{Exit, Failure};
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tapswarm compare main-results tapswarm-out")]
pub struct Args {
    /// The earlier campaign's results folder or report.json
    before: PathBuf,
    /// The later campaign's results folder or report.json
    after: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn execute(args: &Args) -> Result<Exit, Failure> {
    let (before, after) = (read_baseline(&args.before)?, read_baseline(&args.after)?);
    if before.package != after.package {
        return Err(Failure::bad_input(format!(
            "cannot compare campaigns of different apps: {} and {}",
            before.package, after.package
        )));
    }
    let [earlier, later] = [&before, &after].map(|baseline| {
        let mut seen = baseline.seen();
        seen.crashes.retain(|finding| finding.kind.is_crash());
        seen
    });
    let (gained, lost) = (later.beyond(&earlier), earlier.beyond(&later));
    let (screens_gained, screens_lost) =
        (later.screens_beyond(&earlier), earlier.screens_beyond(&later));
    if args.json {
        terminal::print_json(&json!({
            "states": {"before": before.states, "after": after.states},
            "screens": {"gained": screens_gained, "lost": screens_lost},
            "activities": {"gained": gained.activities, "lost": lost.activities},
            "crashes": {"new": gained.crashes, "not_seen": lost.crashes},
        }))?;
        return Ok(Exit::Clean);
    }
    let mut lines = vec![format!("states: {} → {}", before.states, after.states)];
    if let Some((earlier, later)) = earlier.screens.as_ref().zip(later.screens.as_ref()) {
        lines.push(format!("screens: {} → {}", earlier.len(), later.len()));
        lines.extend(screens_gained.iter().map(|name| format!("  + {name}")));
        lines.extend(screens_lost.iter().map(|name| format!("  - {name}")));
    }
    lines.push(format!("activities: {} → {}", earlier.activities.len(), later.activities.len()));
    lines.extend(gained.activities.iter().map(|name| format!("  + {name}")));
    lines.extend(lost.activities.iter().map(|name| format!("  - {name}")));
    lines.push(format!("crashes: {} → {}", earlier.crashes.len(), later.crashes.len()));
    lines.extend(gained.crashes.iter().map(|crash| format!("  + {}", crash.title())));
    lines.extend(lost.crashes.iter().map(|crash| format!("  - {}", crash.title())));
    terminal::print(lines.join("\n")).map(|()| Exit::Clean)
}
