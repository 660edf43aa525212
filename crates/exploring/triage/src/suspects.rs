//! Guesses which steps of a crash's history have a part in it.

use std::ops::Range;

use rustc_hash::FxHashSet;
use tapswarm_core::ActionKind;
use tapswarm_graph::TakenStep;

use crate::history::filled_form;
use crate::walk::Walk;

/// How many of the last steps may have a part in a crash that the last alone does not bring.
const RECENT: usize = 8;
/// How many of the latest steps that may have saved something are tried, in turn.
const SAVES: [usize; 2] = [12, 60];

/// Ever more of the history's steps, as positions in it. The last step is always among them, and
/// `way` is the shortest that is known to it.
pub(crate) fn suspects(history: &[TakenStep], way: &Walk) -> Vec<Vec<usize>> {
    let Some(last) = history.len().checked_sub(1) else { return Vec::new() };
    let all = || 0..=last;
    let is_idle = |&at: &usize| at == last || history[at].state == history[at + 1].state;
    let form = filled_form(history.iter());
    let form = all().filter(|&at| form.iter().any(|&typing| std::ptr::eq(typing, &history[at])));
    let first_recent = last.saturating_sub(RECENT);
    let mut guesses = vec![form.collect(), (first_recent..=last).collect()];

    // A step that seemed to do nothing has set something on the way.
    let place = |at: usize| way.places.iter().position(|hop| hop.0 == history[at].state);
    let mut near: Vec<_> = all().filter(|at| is_idle(at) && place(*at).is_some()).collect();
    near.sort_by_key(|&at| place(at));
    guesses.extend((near.last() == Some(&last)).then(|| distinct(history, near)));

    guesses.push(first_arrivals(history, last));
    let saves: Vec<_> = (0..first_recent).filter(|&at| may_have_saved(history, at)).collect();
    for count in SAVES {
        let latest = saves[saves.len().saturating_sub(count)..].iter().copied();
        guesses.push(latest.chain(first_recent..=last).collect());
    }
    guesses.push(distinct(history, all().filter(is_idle).collect()));
    let forwards = all().filter(|&at| at == last || history[at].step.kind != ActionKind::Back);
    guesses.push(distinct(history, forwards.collect()));
    guesses
}

/// The longest stretch of `kept` after which the phone is in the same state again. One that holds
/// most of a stretch which is `needed` is likely to be needed too.
pub(crate) fn longest_loop(
    history: &[TakenStep],
    kept: &[usize],
    needed: &[Range<usize>],
) -> Option<Range<usize>> {
    let is_hopeless = |stretch: &Range<usize>| {
        needed.iter().any(|other| {
            3 * (stretch.end.min(other.end).saturating_sub(stretch.start.max(other.start)))
                > 2 * other.len()
        })
    };
    let pairs = (0..kept.len()).flat_map(|from| (from + 1..kept.len()).map(move |to| (from, to)));
    pairs
        .filter(|&(from, to)| history[kept[from]].state == history[kept[to]].state)
        .map(|(from, to)| (to - from, kept[from]..kept[to]))
        .filter(|(_, stretch)| !is_hopeless(stretch))
        .max_by_key(|(length, _)| *length)
        .map(|(_, stretch)| stretch)
}

fn distinct(history: &[TakenStep], mut stops: Vec<usize>) -> Vec<usize> {
    let mut seen = FxHashSet::default();
    stops.retain(|&at| {
        at + 1 == history.len() || seen.insert((history[at].state, &history[at].step))
    });
    stops
}

/// The steps by which the phone first came to the state of step `goal`. A list with a row in it was
/// first reached by making that row, whatever has led there since.
fn first_arrivals(history: &[TakenStep], goal: usize) -> Vec<usize> {
    let (mut stops, mut next) = (Vec::new(), Some(goal));
    while let Some(at) = next {
        let TakenStep { state, step } = &history[at];
        let before = (0..at).rev().take_while(|&at| history[at].state == *state);
        stops.push(at);
        stops.extend(before.filter(|&at| history[at].step.kind == ActionKind::Text));
        let is_launch = step.kind == ActionKind::Launch;
        let arrival = history.iter().position(|taken| taken.state == *state);
        next = arrival.filter(|_| !is_launch).unwrap_or(at).checked_sub(1);
    }
    stops.reverse();
    stops
}

/// Typing, the step that sends it, and a tap that stays or goes back, as a switch or an OK does.
fn may_have_saved(history: &[TakenStep], at: usize) -> bool {
    let (TakenStep { state, step }, next) = (&history[at], history[at + 1].state);
    let mut before = history[..at].iter().rev();
    let follows_typing =
        before.clone().next().is_some_and(|last| last.step.kind == ActionKind::Text);
    let goes_back =
        before.find(|taken| taken.state != *state).is_some_and(|from| from.state == next);
    follows_typing
        || step.kind == ActionKind::Text
        || (step.kind == ActionKind::Tap && (next == *state || goes_back))
}
