//! `tapswarm import touches`: a `getevent` recording, and its log, as a trace.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use tapswarm_core::trace::{
    self, CrashRecord, End, EndReason, Header, Outcome, Record, ScreenRecord, ScriptRecord, Step,
};
use tapswarm_core::{
    Abstraction, Action, Author, HASH_VERSION, Layout, Package, PhoneInfo, ReplayStep, Screen,
    ScreenId, Size, StrategyName, TimedStep,
};
use tapswarm_logcat::{LogEvent, LogReader, time_of};

use super::saved::{NO_AXES, Panel};
use crate::context::ContextFlags;
use crate::exit::{Blame, Exit, Failure};
use crate::{results, terminal, text_file};

/// Between the launch and the first gesture, and between gestures that have no times.
const USUAL_GAP_MS: u64 = 2000;

#[derive(clap::Args)]
#[command(after_help = "Example:
  tapswarm import touches events.txt --package com.example.shop --size 1080x2400 --log logcat.txt")]
#[command(mut_arg("size", |size| size.required(true)))]
pub struct ImportArgs {
    /// The output of `adb shell getevent`, best with -t
    file: PathBuf,
    #[arg(long, value_name = "NAME")]
    package: Package,
    #[command(flatten)]
    panel: Panel,
    /// The same time's logcat, for activities and crashes. `-v monotonic` shares getevent's clock
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// For a log on another clock: how long after its first line the first gesture began
    #[arg(long, value_name = "D", requires = "log", value_parser = humantime::parse_duration)]
    first_touch_after: Option<Duration>,
    /// The folder for the results
    #[arg(long, value_name = "DIR", default_value = results::DEFAULT_FOLDER)]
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
            "{} has touches beyond --size, and {NO_AXES}",
            args.file.display()
        )));
    }
    let guess = recording.lacks_axes().then_some("the touch screen's units are taken to be pixels");
    recording
        .notes
        .iter()
        .copied()
        .chain(guess)
        .for_each(|note| terminal::tell(format_args!("note: {note}")));
    let records = records(args, size, actions, read_log(args, first)?)?;
    let lines = records.iter().map(|record| serde_json::to_string(record).map(|line| line + "\n"));
    let text = lines.collect::<Result<String, _>>().or_trouble()?;
    results::create(&args.out)?;
    results::set_aside(&args.out)?;
    let folder = args.out.join(trace::TRACES_FOLDER);
    fs::create_dir(&folder)
        .and_then(|()| fs::write(folder.join("0000-imported.jsonl"), text))
        .or_trouble()?;
    results::rebuild(
        &args.out,
        &ContextFlags { fail_on: None, hotspots: None, baseline: None }.read()?,
    )
}

/// With each event's time in the trace.
fn read_log(
    args: &ImportArgs,
    first_touch: Option<Duration>,
) -> Result<Vec<(u64, LogEvent)>, Failure> {
    let Some(path) = &args.log else { return Ok(Vec::new()) };
    let refuse = |why: &str| {
        Failure::bad_input(format!("cannot line {} up with the touches: {why}", path.display()))
    };
    let (text, first_touch) = (
        text_file::read(path, text_file::MAX_LOG_MIB)?,
        first_touch.ok_or_else(|| refuse("they have no times"))?,
    );
    let start = text.lines().find_map(time_of).ok_or_else(|| refuse("it has no times"))?;
    let end = text.lines().rev().find_map(time_of).unwrap_or(start);
    let slack = Duration::from_secs(60);
    let origin = match args.first_touch_after {
        Some(after) => start.saturating_add(after),
        None if (start.saturating_sub(slack)..end.saturating_add(slack)).contains(&first_touch) => {
            first_touch
        }
        None => {
            return Err(refuse(
                "its clock is another; give --first-touch-after, or log with `-v monotonic`",
            ));
        }
    };
    let (mut reader, mut events, mut at_ms) = (LogReader::new(), Vec::new(), 0);
    for line in text.lines() {
        // A crash ends at the line after it, which can be much later.
        let was_mid_report = reader.is_mid_report();
        let since = |time: Duration| {
            (time.as_millis() as u64)
                .saturating_add(USUAL_GAP_MS)
                .saturating_sub(origin.as_millis() as u64)
        };
        let earlier_ms = at_ms;
        at_ms = time_of(line).map_or(at_ms, since);
        let time = |event: &LogEvent| {
            if was_mid_report && matches!(event, LogEvent::Crash { .. }) {
                earlier_ms
            } else {
                at_ms
            }
        };
        events.extend(reader.push(line).into_iter().map(|event| (time(&event), event)));
    }
    events.extend(reader.flush().into_iter().map(|event| (at_ms, event)));
    Ok(events)
}

/// A recording has no UI dumps, so each activity gets one blank screen.
fn records(
    args: &ImportArgs,
    size: Size,
    actions: Vec<(u64, Action)>,
    log: Vec<(u64, LogEvent)>,
) -> Result<Vec<Record>, Failure> {
    let xml =
        format!(r#"<hierarchy><node bounds="[0,0][{},{}]"/></hierarchy>"#, size.width, size.height);
    let (blank, package) = (Screen::parse(&xml).or_bad_input()?, args.package.as_str());
    let (mut records, mut script, mut written) =
        (vec![Record::Header(header(args)?)], Vec::new(), BTreeSet::new());
    let (mut log, mut activity, mut from, mut last_ms) =
        (log.into_iter().peekable(), Ok(String::new()), None, 0);
    for (index, (at_ms, action)) in (0..).zip(&actions) {
        if from.is_some() || index == 0 {
            let step = ReplayStep::of(&blank, "", action, None);
            script.push(TimedStep {
                after_ms: Some(at_ms.saturating_sub(std::mem::replace(&mut last_ms, *at_ms))),
                step,
            });
        }
        let (next_ms, mut crashes) =
            (actions.get(index as usize + 1).map_or(u64::MAX, |it| it.0), Vec::new());
        while let Some((at_ms, event)) = log.next_if(|(at_ms, _)| *at_ms < next_ms) {
            match event {
                LogEvent::Resumed(it) if it.package == package => activity = Ok(it.class),
                LogEvent::Resumed(other) => activity = Err(Outcome::Foreign(other.package)),
                // What came before the launch is an earlier run's.
                LogEvent::Crash { crash, .. } if crash.package == package && at_ms > 0 => {
                    let (after_step, log, pictures) = (Some(index), String::new(), Vec::new());
                    crashes.push(Record::Crash(CrashRecord {
                        at_ms,
                        after_step,
                        crash,
                        log,
                        pictures,
                    }));
                }
                _ => {}
            }
        }
        let to = activity.as_ref().ok().map(|activity| {
            let (id, state) =
                (ScreenId::of(&blank, activity), Abstraction::of(&blank, activity).state);
            let layout = Layout { size, widgets: Vec::new() };
            records.extend(written.insert(id).then(|| {
                Record::Screen(ScreenRecord { id, state, activity: activity.clone(), layout })
            }));
            id
        });
        let outcome = match to {
            _ if !crashes.is_empty() => Outcome::Crashed,
            Some(id) => Outcome::Screen(id),
            None => activity.clone().err().unwrap_or(Outcome::Unknown),
        };
        let (action, reason, from) =
            (action.clone(), "the tester's choice".to_owned(), std::mem::replace(&mut from, to));
        let (target, advice, motif) = Default::default();
        records.push(Record::Step(Step {
            index,
            at_ms: *at_ms,
            from,
            action,
            target,
            reason,
            advice,
            motif,
            outcome,
        }));
        records.extend(crashes);
    }
    let (at_ms, author) =
        (actions.last().map_or(0, |it| it.0), Author::Tester { id: String::new(), accepted: None });
    records.push(Record::Script(ScriptRecord { at_ms, author, steps: script }));
    records.push(Record::End(End { at_ms, reason: EndReason::Budget, detail: String::new() }));
    Ok(records)
}

fn header(args: &ImportArgs) -> Result<Header, Failure> {
    let (model, api_level, abis, simulated_app) = Default::default();
    let (serial, display) = ("imported".parse().or_trouble()?, args.panel.size.unwrap_or_default());
    let (mode, budget, seed, shard, host, started_unix_ms) = Default::default();
    Ok(Header {
        format: trace::TRACE_FORMAT,
        hash: HASH_VERSION,
        package: args.package.clone(),
        strategy: StrategyName::People,
        phone: PhoneInfo { serial, model, api_level, abis, display, simulated_app },
        mode,
        budget,
        seed,
        shard,
        host,
        started_unix_ms,
    })
}
