//! Tells what came of a replay, and picks the exit status.

use serde_json::{Value, json};
use tapswarm_core::{Fit, RecordedScript, Replay, ReplayStep};
use tapswarm_engine::{ReplayOutcome, Replayed, ScriptOutcome, Touch, TouchedWidget, Untested};

use crate::exit::{Exit, Failure};
use crate::terminal;

pub(super) fn present_script(
    script: &RecordedScript,
    outcome: &ScriptOutcome,
    as_json: bool,
) -> Result<Exit, Failure> {
    let ScriptOutcome { crashes, skipped, misplaced, touches, last_screen } = outcome;
    let (exit, result) = match (crashes.len(), skipped.len() + misplaced.iter().len()) {
        (1.., _) => (Exit::Crashes, "crashed"),
        (0, 1..) => (Exit::Trouble, "lost"),
        (0, 0) => (Exit::Clean, "gone"),
    };
    let (all, numbers) =
        (script.script.len(), Vec::from_iter(skipped.iter().map(|index| index + 1)));
    let mut lines = vec![format!("took {} of {all} steps", all - skipped.len())];
    lines.extend(skipped.first().map(|&index| {
        format!(
            "the first step that did not find its widget was step {}: {}",
            index + 1,
            script.script[index].step.words
        )
    }));
    lines.extend(misplaced.map(|index| {
        format!("step {} found a different widget where the recorded one was", index + 1)
    }));
    lines.extend(
        crashes
            .iter()
            .map(|crash| format!("crashed: {} ({})", crash.error.escape_debug(), crash.signature)),
    );
    lines.extend(last_screen.as_ref().map(|it| format!("ended on the screen {:?}", it.name)));
    let last_screen = last_screen
        .as_ref()
        .map(|it| json!({"activity": it.activity, "name": it.name, "state": it.state}));
    let steps = steps_json(script.script.iter().map(|timed| &timed.step), touches);
    let json = json!({
        "result": result,
        "crashes": crashes,
        "skipped_steps": numbers,
        "steps": steps,
        "last_screen": last_screen,
    });
    terminal::print(if as_json { json.to_string() } else { lines.join("\n") })?;
    Ok(exit)
}

pub(super) fn present(
    steps: &Replay,
    Replayed { outcome, runs, touches }: &Replayed,
    attempts: u32,
    has_campaign: bool,
    as_json: bool,
) -> Result<Exit, Failure> {
    let (exit, result, words) = judge(steps, outcome, attempts, has_campaign);
    let json = json!({
        "result": result,
        "signature": steps.signature,
        "message": words,
        "runs": runs,
        "steps": steps_json(steps.steps.iter(), touches),
    });
    terminal::print(if as_json { json.to_string() } else { words })?;
    Ok(exit)
}

fn steps_json<'s>(steps: impl Iterator<Item = &'s ReplayStep>, touches: &[Touch]) -> Value {
    let widget = |TouchedWidget { class, id, label, bounds, fit }: &TouchedWidget| {
        let found_by = if *fit == Fit::Own { "name" } else { "position" };
        json!({"class": class, "id": id, "label": label, "bounds": bounds, "found_by": found_by})
    };
    let row = |(index, step): (usize, &ReplayStep)| {
        let touch =
            touches.binary_search_by_key(&index, |touch| touch.step).ok().map(|at| &touches[at]);
        json!({
            "step": index + 1,
            "kind": step.kind,
            "words": step.words,
            "taken": touch.is_some(),
            "activity": touch.and_then(|touch| touch.activity.as_ref()),
            "at": touch.and_then(|touch| touch.at).map(|at| [at.x, at.y]),
            "touched": touch.and_then(|touch| touch.widget.as_ref()).map(widget),
        })
    };
    steps.enumerate().map(row).collect()
}

/// The exit status, the `result` for JSON, and a sentence.
pub(super) fn judge(
    steps: &Replay,
    outcome: &ReplayOutcome,
    attempts: u32,
    has_campaign: bool,
) -> (Exit, &'static str, String) {
    let step_words = |step: usize| {
        steps.steps.get(step).map_or("", |step| &step.words).replace(char::is_control, " ")
    };
    let lost = |why: String| (Exit::Trouble, "lost", format!("cannot tell: {why}"));
    let (exit, result, mut words) = match outcome {
        ReplayOutcome::SameCrash(crash) => {
            (Exit::Crashes, "crashed", format!("still there: {}", crash.error.escape_debug()))
        }
        ReplayOutcome::RanToEnd => (
            Exit::Clean,
            "gone",
            format!(
                "gone: every step found its widget, and the app did not crash in {attempts} runs"
            ),
        ),
        ReplayOutcome::OtherCrash(crash) => (
            Exit::Trouble,
            "other_crash",
            format!(
                "cannot tell: a different crash happened, {} ({})",
                crash.error.escape_debug(),
                crash.signature
            ),
        ),
        ReplayOutcome::MetLimit(limit) => {
            let limit = limit.to_string().replace(char::is_control, " ");
            lost(format!("JVM phones do not support {limit}"))
        }
        &ReplayOutcome::NotFound { step } => {
            lost(format!("no widget for step {}: {}", step + 1, step_words(step)))
        }
        &ReplayOutcome::Unproven { step } => lost(format!(
            "step {} found its widget only by position, or on a different screen: {}",
            step + 1,
            step_words(step)
        )),
        ReplayOutcome::Untested(Untested::NeverReproduced) => lost(
            "the app did not crash, but these steps never reproduced the crash in the original \
             campaign either"
                .to_owned(),
        ),
        ReplayOutcome::Untested(Untested::NoLogin) => {
            lost("the crash originally followed a script, and no script ran this time".to_owned())
        }
        ReplayOutcome::Untested(Untested::NoInvariant) => lost(format!(
            "the invariant {:?} was not checked on the last screen; give the campaign file that \
             defines it with --campaign, and check that its `on` still matches that screen",
            steps.error
        )),
        ReplayOutcome::Untested(Untested::OtherPhone) => {
            let kinds: Vec<_> = steps
                .happens_on
                .iter()
                .map(|kind| format!("{:?} with API {}", kind.model, kind.api_level))
                .collect();
            lost(format!(
                "the crash does not happen on every phone; replay it on {}",
                kinds.join(" or ")
            ))
        }
    };
    if let Some(script) = steps.scripts.first().filter(|_| result == "lost" && !has_campaign) {
        words += &format!(
            "\nthe original campaign ran the script {script:?} first; give that campaign's file \
             with --campaign"
        );
    }
    (exit, result, words)
}
