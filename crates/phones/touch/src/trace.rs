//! Makes a trace's records of imported touches and their log.

use std::collections::BTreeSet;

use tapswarm_core::trace::{
    self, CrashRecord, End, EndReason, Header, Outcome, Record, ScreenRecord, ScriptRecord, Step,
};
use tapswarm_core::{
    Abstraction, Action, Author, DumpError, HASH_VERSION, Layout, Package, PhoneInfo, ReplayStep,
    Screen, ScreenId, Size, StrategyName, TimedStep,
};
use tapswarm_logcat::LogEvent;

/// A recording has no UI dumps, so each activity gets one blank screen.
pub fn synthesize_trace(
    package: &Package,
    phone: PhoneInfo,
    size: Size,
    actions: &[(u64, Action)],
    log: Vec<(u64, LogEvent)>,
) -> Result<Vec<Record>, DumpError> {
    let xml =
        format!(r#"<hierarchy><node bounds="[0,0][{},{}]"/></hierarchy>"#, size.width, size.height);
    let (blank, header) = (Screen::parse(&xml)?, header(package, phone));
    let package = package.as_str();
    let (mut records, mut script, mut written) =
        (vec![Record::Header(header)], Vec::new(), BTreeSet::new());
    let (mut log, mut activity, mut from, mut last_ms) =
        (log.into_iter().peekable(), Ok(String::new()), None, 0);
    for (index, (at_ms, action)) in (0..).zip(actions) {
        if from.is_some() || index == 0 {
            let step = ReplayStep::of(&blank, "", action, None);
            script.push(TimedStep {
                after_ms: Some(at_ms.saturating_sub(std::mem::replace(&mut last_ms, *at_ms))),
                step,
            });
        }
        let (next_ms, mut crashes) =
            (actions.get(index as usize + 1).map_or(u64::MAX, |next| next.0), Vec::new());
        while let Some((at_ms, event)) = log.next_if(|(at_ms, _)| *at_ms < next_ms) {
            match event {
                LogEvent::Resumed(it) if it.package == package => activity = Ok(it.class),
                LogEvent::Resumed(other) => activity = Err(Outcome::Foreign(other.package)),
                // What came before the launch is an earlier run's.
                LogEvent::Crash { crash, .. } if crash.package == package && at_ms > 0 => {
                    let (after_step, log, pictures) = (Some(index), String::new(), Vec::new());
                    crashes.push(Record::Crash(CrashRecord {
                        is_replayed: false,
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
                Record::Screen(ScreenRecord {
                    id,
                    state,
                    activity: activity.clone(),
                    title: None,
                    name: None,
                    same_screen: Vec::new(),
                    layout,
                })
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
    let (at_ms, author) = (
        actions.last().map_or(0, |last| last.0),
        Author::Tester { id: String::new(), accepted: None },
    );
    records.push(Record::Script(ScriptRecord { at_ms, author, steps: script }));
    records.push(Record::End(End { at_ms, reason: EndReason::Budget, detail: String::new() }));
    Ok(records)
}

fn header(package: &Package, phone: PhoneInfo) -> Header {
    let (mode, budget, seed, shard, host, started_unix_ms) = Default::default();
    Header {
        format: trace::format_for(&phone),
        hash: HASH_VERSION,
        package: package.clone(),
        strategy: StrategyName::People,
        phone,
        mode,
        budget,
        seed,
        shard,
        host,
        started_unix_ms,
    }
}
