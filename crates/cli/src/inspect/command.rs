//! Explains a UI dump, a log or a recording of touches.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use serde_json::json;
use tapswarm_config::{read_mapping, text_file};
use tapswarm_core::{Abstraction, Candidate, Rect, Screen, Target};
use tapswarm_logcat::{LogEvent, Mapping, read_saved_log};

use super::forecast::ForecastArgs;
use crate::exit::{Exit, Failure, OrFailure};
use crate::{record, terminal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show a UI dump's state id, and the actions that tapswarm could take on that screen
    #[command(after_help = "Example:
  adb exec-out uiautomator dump /dev/tty > screen.xml
  tapswarm inspect screen screen.xml
  tapswarm inspect screen screen.xml --predict --draw screen.png")]
    Screen {
        #[command(flatten)]
        input: Input,
        /// The activity's full class name, which affects the state id
        #[arg(long, value_name = "CLASS", default_value = "", hide_default_value = true)]
        activity: String,
        #[command(flatten)]
        forecast: ForecastArgs,
    },
    /// List the crashes and ANRs in a saved log
    #[command(after_help = "Example:\n  adb logcat -d -b all | tapswarm inspect log /dev/stdin")]
    Log {
        #[command(flatten)]
        input: Input,
        /// The build's R8 or ProGuard mapping.txt, to deobfuscate crashes
        #[arg(long, value_name = "FILE")]
        mapping: Option<PathBuf>,
    },
    /// List the gestures in the output of `getevent`
    #[command(
        after_help = "Example:\n  adb shell getevent -lt > events.txt\n  tapswarm inspect touches events.txt"
    )]
    Touches {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        panel: record::Panel,
    },
}

#[derive(clap::Args)]
pub struct Input {
    /// The file to read
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn execute(command: Command) -> Result<Exit, Failure> {
    match command {
        Command::Screen { input, activity, forecast } => {
            text_file::with_screen(&input.file, |screen| {
                explain(screen, &activity, &forecast, input.json)
            })??
        }
        Command::Log { input, mapping } => {
            log(&input, mapping.as_deref().map(read_mapping).transpose()?.as_ref())?
        }
        Command::Touches { input, panel } => record::inspect(&input.file, &panel, input.json)?,
    }
    Ok(Exit::Clean)
}

fn explain(
    screen: &Screen<'_>,
    activity: &str,
    asked: &ForecastArgs,
    as_json: bool,
) -> Result<(), Failure> {
    let abstraction = Abstraction::of(screen, activity);
    let forecast = asked.ask(screen, &abstraction)?;
    if let Some((path, forecast)) = asked.draw.as_ref().zip(forecast.as_ref()) {
        fs::write(path, tapswarm_drawing::png(screen, forecast).or_trouble()?)
            .with_context(|| format!("cannot write {}", path.display()))
            .or_bad_input()?;
    }
    let forecast = forecast.filter(|_| asked.predict);
    let Abstraction { state, candidates, .. } = abstraction;
    let mut actions: Vec<(&Candidate, Option<&Target>)> = Vec::new();
    for candidate in &candidates {
        actions.extend(candidate.targets.iter().map(|target| (candidate, Some(target))));
        actions.extend(candidate.targets.is_empty().then_some((candidate, None)));
    }
    actions.sort_by_key(|(it, target)| (target.map_or(usize::MAX, |target| target.node), it.kind));
    let rows = actions.iter().map(|(candidate, target)| {
        let bounds = target.map_or(screen.size().rect(), |target| target.bounds);
        let probability =
            forecast.as_ref().map(|forecast| forecast.probability(candidate.kind, *target));
        (candidate, bounds, target.map(|target| screen.describe(target.node)), probability)
    });
    if as_json {
        let action = |(it, bounds, widget, probability): (&&Candidate, _, _, _)| {
            let mut row = json!({"kind": it.kind, "bounds": bounds, "id": it.id, "widget": widget});
            if let Some(probability) = probability {
                row["probability"] = json!(probability);
            }
            row
        };
        let mut all = json!({
            "state": state,
            "package": screen.front_package(),
            "title": screen.title(),
            "nodes": screen.nodes().len(),
            "actions": rows.map(action).collect::<Vec<_>>(),
        });
        if let Some(forecast) = &forecast {
            all["model"] = json!(forecast);
        }
        return terminal::print_json(&all);
    }
    terminal::print(format_args!(
        "state {state}: {}, {} nodes, {} actions ({} if similar widgets count as one)",
        screen.front_package().unwrap_or("no app in front"),
        screen.nodes().len(),
        actions.len(),
        candidates.len()
    ))?;
    if let Some(title) = screen.title() {
        terminal::print(format_args!("title: {title}"))?;
    }
    if let Some(forecast) = &forecast {
        terminal::print(format_args!(
            "probability of a touch, as predicted by {}",
            forecast.title()
        ))?;
    }
    for (candidate, Rect { left, top, right, bottom }, widget, probability) in rows {
        let chance = match probability {
            Some(Some(share)) => format!("{:>5.1}%  ", 100.0 * share),
            Some(None) => " ".repeat(8),
            None => String::new(),
        };
        let bounds = format!("[{left},{top}][{right},{bottom}]");
        let row =
            format!("  {chance}{:<12} {bounds:<24} {}", candidate.kind, widget.unwrap_or_default());
        terminal::print(row.trim_end())?;
    }
    Ok(())
}

fn log(input: &Input, mapping: Option<&Mapping>) -> Result<(), Failure> {
    let events = read_saved_log(&text_file::read(&input.file, text_file::MAX_LOG_MIB)?)
        .or_bad_file(&input.file)?;
    let found = events.into_iter().filter_map(|event| match event {
        LogEvent::Crash { crash, .. } | LogEvent::Finding { finding: crash, .. } => {
            Some(match mapping {
                Some(mapping) => mapping.retrace(crash),
                None => crash,
            })
        }
        LogEvent::Resumed(_) | LogEvent::ProcessDied { .. } => None,
    });
    let (crashes, findings): (Vec<_>, Vec<_>) = found.partition(|found| found.kind.is_crash());
    if input.json {
        return terminal::print_json(&json!({ "crashes": crashes, "findings": findings }));
    }
    if crashes.is_empty() {
        terminal::print("no crash or ANR")?;
    }
    for crash in crashes.into_iter().chain(findings) {
        let package = if crash.package.is_empty() { "an unknown app" } else { &crash.package };
        let (signature, kind, error) = (crash.signature, crash.kind, &crash.error);
        terminal::print(format_args!("{signature}  {kind:<6}  {error} in {package}"))?;
        let location = crash.location.map(|location| format!("at {location}"));
        for detail in crash.message.lines().take(1).chain(location.as_deref()) {
            terminal::print(format_args!("    {detail}"))?;
        }
    }
    Ok(())
}
