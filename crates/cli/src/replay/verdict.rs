//! Tells what came of a replay, and picks the exit status.

use serde_json::json;
use tapswarm_core::{RecordedScript, Replay};
use tapswarm_engine::{ReplayOutcome, ScriptOutcome};

use crate::exit::{Exit, Failure};
use crate::terminal;

pub(super) fn present_script(
    script: &RecordedScript,
    outcome: &ScriptOutcome,
    as_json: bool,
) -> Result<Exit, Failure> {
    let ScriptOutcome { crashes, skipped } = outcome;
    let (exit, result) = match (crashes.len(), skipped.len()) {
        (1.., _) => (Exit::Crashes, "crashed"),
        (0, 1..) => (Exit::Trouble, "lost"),
        (0, 0) => (Exit::Clean, "gone"),
    };
    let (all, numbers) =
        (script.script.len(), Vec::from_iter(skipped.iter().map(|index| index + 1)));
    let mut lines = vec![format!("took {} of {all} steps", all - skipped.len())];
    lines.extend(skipped.first().map(|&index| {
        format!(
            "the first without its widget was step {}: {}",
            index + 1,
            script.script[index].step.words
        )
    }));
    lines.extend(
        crashes
            .iter()
            .map(|crash| format!("crashed: {} ({})", crash.error.escape_debug(), crash.signature)),
    );
    let json = json!({"result": result, "crashes": crashes, "skipped_steps": numbers});
    terminal::print(if as_json { json.to_string() } else { lines.join("\n") })?;
    Ok(exit)
}

pub(super) fn present(
    steps: &Replay,
    outcome: &ReplayOutcome,
    attempts: u32,
    as_json: bool,
) -> Result<Exit, Failure> {
    let (exit, result, words) = match outcome {
        ReplayOutcome::SameCrash(crash) => {
            (Exit::Crashes, "crashed", format!("still there: {}", crash.error.escape_debug()))
        }
        ReplayOutcome::RanToEnd => (
            Exit::Clean,
            "gone",
            format!("gone: every step was taken, and {attempts} runs brought no crash"),
        ),
        ReplayOutcome::OtherCrash(crash) => (
            Exit::Trouble,
            "other_crash",
            format!(
                "cannot tell: another crash came, {} ({})",
                crash.error.escape_debug(),
                crash.signature
            ),
        ),
        ReplayOutcome::MetLimit(limit) => {
            let limit = limit.to_string().replace(char::is_control, " ");
            (Exit::Trouble, "lost", format!("cannot tell: JVM phones do not support {limit}"))
        }
        ReplayOutcome::NotFound { step } => {
            let words = steps
                .steps
                .get(*step)
                .map_or("", |step| &step.words)
                .replace(char::is_control, " ");
            (
                Exit::Trouble,
                "lost",
                format!("cannot tell: no widget for step {}: {words}", step + 1),
            )
        }
    };
    let json = json!({"result": result, "signature": steps.signature, "message": words});
    terminal::print(if as_json { json.to_string() } else { words })?;
    Ok(exit)
}
