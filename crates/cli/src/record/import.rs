//! `tapswarm import touches`: a `getevent` recording, and its log, as a trace.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context as _;
use tapswarm_config::{ReportInputs, text_file};
use tapswarm_core::{Action, Package, PhoneInfo, Size, trace};
use tapswarm_touch::{USUAL_GAP_MS, align_log, synthesize_trace};

use super::saved::{NO_AXES, Panel};
use crate::exit::{Exit, Failure, OrFailure};
use crate::{results, terminal};

#[derive(clap::Args)]
#[command(after_help = "Example:
  tapswarm import touches events.txt --package com.example.shop --size 1080x2400 --log logcat.txt")]
#[command(mut_arg("size", |size| size.required(true)))]
pub struct ImportArgs {
    /// The output of `adb shell getevent`, preferably with -t for timestamps
    file: PathBuf,
    /// The package name of the app that was recorded
    #[arg(long, value_name = "NAME")]
    package: Package,
    #[command(flatten)]
    panel: Panel,
    /// A logcat from the same session, which supplies activities and crashes. Save it with `-v
    /// monotonic`, so that it uses getevent's clock
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// If the log uses a different clock: the time from its first line to the first gesture
    #[arg(long, value_name = "D", requires = "log", value_parser = humantime::parse_duration)]
    first_touch_after: Option<Duration>,
    /// The folder for the results
    #[arg(long, value_name = "DIR", default_value = tapswarm_config::DEFAULT_RESULTS_FOLDER)]
    out: PathBuf,
}

pub fn import(args: &ImportArgs) -> Result<Exit, Failure> {
    let (recording, natural) = (args.panel.read(&args.file)?, args.panel.size.unwrap_or_default());
    let is_turned = args.panel.rotation % 2 == 1;
    let size =
        if is_turned { Size { width: natural.height, height: natural.width } } else { natural };
    let first = recording.gestures[0].times.map(|(began, _)| began);
    let mut actions = vec![(0, Action::Launch)];
    actions.extend(
        (args.panel.rotation > 0)
            .then_some((USUAL_GAP_MS / 2, Action::Rotate { turns: args.panel.rotation })),
    );
    for (number, gesture) in (0..).zip(&recording.gestures) {
        let since = gesture
            .times
            .zip(first)
            .map(|((began, _), first)| began.saturating_sub(first).as_millis() as u64);
        actions.push((
            USUAL_GAP_MS + since.unwrap_or(number * USUAL_GAP_MS),
            args.panel.shape(gesture).action(),
        ));
    }
    if actions
        .iter()
        .any(|(_, action)| action.landing().is_some_and(|at| !size.rect().contains(at)))
    {
        return Err(Failure::bad_input(format!(
            "{} has touches outside --size, and {NO_AXES}",
            args.file.display()
        )));
    }
    let guess =
        recording.lacks_axes().then_some("assuming that the touch screen's coordinates are pixels");
    recording
        .notes
        .iter()
        .copied()
        .chain(guess)
        .for_each(|note| terminal::tell(format_args!("note: {note}")));
    let mut log = Vec::new();
    if let Some(path) = &args.log {
        let text = text_file::read(path, text_file::MAX_LOG_MIB)?;
        let failing = || format!("cannot line {} up with the touches", path.display());
        log =
            align_log(&text, first, args.first_touch_after).with_context(failing).or_bad_input()?;
    }
    let (model, api_level, abis, simulated_app, is_jvm) = Default::default();
    let (serial, display) = ("imported".parse().or_trouble()?, natural);
    let phone = PhoneInfo { serial, model, api_level, abis, display, simulated_app, is_jvm };
    let records = synthesize_trace(&args.package, phone, size, &actions, log).or_bad_input()?;
    let lines = records.iter().map(|record| serde_json::to_string(record).map(|line| line + "\n"));
    let text = lines.collect::<Result<String, _>>().or_trouble()?;
    results::create(&args.out)?;
    results::set_aside(&args.out)?;
    let folder = args.out.join(trace::TRACES_FOLDER);
    fs::create_dir_all(&folder)
        .and_then(|()| fs::write(folder.join("0000-imported.jsonl"), text))
        .or_trouble()?;
    results::rebuild(&args.out, &ReportInputs::default(), false)
}
