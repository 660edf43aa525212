//! Triage on a toy app: screens are numbers, and a step is the name of the screen that it opens.

use std::sync::Arc;

use async_trait::async_trait;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tapswarm_core::{ActionKind, CrashKind, LAUNCH_COST, ReplayStep, Signature, StateId};
use tapswarm_graph::{Change, Replica, TakenStep, Transition};

use crate::shrinker::Shrinker;
use crate::suspects::longest_loop;
use crate::{Replayer, ShortestReplay, StepHistory, Steps, Trial, investigate};

/// From 0 to 3 in three taps, in two by way of 4, and aside to 5.
const WAYS: [(u64, u64); 6] = [(0, 1), (1, 2), (2, 3), (0, 4), (4, 3), (0, 5)];

fn step(words: &str) -> ReplayStep {
    let kind = match words {
        "back" => return ReplayStep::back(),
        "type" => ActionKind::Text,
        "boom!" => return ReplayStep { kind: ActionKind::DoubleTap, ..step("boom") },
        _ => ActionKind::Tap,
    };
    ReplayStep { kind, words: words.to_owned(), ..ReplayStep::back() }
}

/// "boom" on screen 3 crashes it, if all of the conditions hold.
#[derive(Default)]
struct Toy {
    /// A step that must have been taken since the launch.
    armed_by: Option<&'static str>,
    /// Of so many tries, over all launches, only the last crashes.
    spared_in_turn: u32,
    /// The tries that pass in each launch.
    spared_at_first: u32,
    needs_double_tap: bool,
    /// A screen that no longer opens.
    walled: Option<u64>,
    tries: u32,
    allowance: u64,
}

/// Nothing, if the screen has no such widget.
fn walk(stack: &mut Vec<u64>, step: &ReplayStep) -> Option<()> {
    let here = *stack.last()?;
    match step.words.parse() {
        Ok(to) => WAYS.contains(&(here, to)).then(|| stack.push(to)),
        _ if step.kind == ActionKind::Back => stack.pop().map(drop),
        _ => ([("boom", 3), ("arm", 5)].iter().all(|it| it.0 != step.words || it.1 == here))
            .then_some(()),
    }
}

#[async_trait]
impl Replayer for Toy {
    fn allowance(&self) -> u64 {
        self.allowance
    }

    async fn run(&mut self, steps: &Steps, _: bool) -> Option<Trial> {
        let (mut stack, mut is_armed, mut in_this_launch) = (vec![0], self.armed_by.is_none(), 0);
        self.allowance = self.allowance.saturating_sub(LAUNCH_COST);
        for (at, step) in steps.iter().enumerate() {
            self.allowance = self.allowance.saturating_sub(1);
            if walk(&mut stack, step).is_none() || stack.last() == self.walled.as_ref() {
                return Some(Trial::Lost(at));
            }
            is_armed |= self.armed_by == Some(step.words.as_str());
            let is_hasty_enough = !self.needs_double_tap || step.kind == ActionKind::DoubleTap;
            if step.words == "boom" && is_armed && is_hasty_enough {
                (self.tries, in_this_launch) = (self.tries + 1, in_this_launch + 1);
                let is_its_turn = self.tries.is_multiple_of(self.spared_in_turn + 1);
                if is_its_turn && in_this_launch > self.spared_at_first {
                    return Some(Trial::Crashed(at + 1));
                }
            }
        }
        Some(Trial::Survived)
    }

    async fn run_skipping(&mut self, steps: &Steps) -> Option<(Trial, Vec<usize>)> {
        let (mut stack, mut skipped, mut taken) = (vec![0], Vec::new(), Vec::new());
        for (at, step) in steps.iter().enumerate() {
            match walk(&mut stack, step) {
                Some(()) => taken.push(step.clone()),
                None => skipped.push(at),
            }
        }
        Some((self.run(&taken, false).await?, skipped))
    }
}

fn toy() -> Toy {
    Toy { allowance: 2000, ..Toy::default() }
}

const LONG_WAY: &str = "idle 5 arm idle back 1 idle 2 3 idle boom";

async fn triage(toy: &mut Toy, way: &str) -> Option<ShortestReplay> {
    let graph = Replica::default();
    for (from, to) in WAYS {
        let steps = vec![Arc::new(step(&to.to_string()))];
        graph.write().apply(Change::TransitionFound(Transition {
            from: StateId(from),
            to: StateId(to),
            steps,
        }));
    }
    let (mut stack, mut history) = (vec![0], StepHistory::default());
    for step in way.split(' ').map(step) {
        history.take(StateId(*stack.last()?), step.clone());
        walk(&mut stack, &step)?;
    }
    let case = history.case(Signature(1), CrashKind::Java);
    investigate(&case, &[], &graph, Some(StateId(0)), toy).await
}

fn words(finding: &ShortestReplay) -> String {
    finding.steps.iter().map(|step| step.words.as_str()).collect::<Vec<_>>().join(" ")
}

#[tokio::test]
async fn a_plain_crash_takes_the_shortest_known_way_and_not_the_one_it_was_found_by() {
    let found = triage(&mut toy(), LONG_WAY).await.unwrap();
    assert_eq!(words(&found), "4 3 boom");
    assert_eq!((found.reproduced, found.attempts, found.is_complete), (5, 5, true));
}

#[tokio::test]
async fn a_second_occurrence_is_searched_when_the_first_lacks_what_the_crash_needs() {
    let case = |way: &str| {
        let (mut stack, mut history) = (vec![0], StepHistory::default());
        for step in way.split(' ').map(step) {
            history.take(StateId(*stack.last().unwrap()), step.clone());
            walk(&mut stack, &step).unwrap();
        }
        Arc::new(history.case(Signature(1), CrashKind::Java))
    };
    let (first, graph) = (case("4 3 boom"), Replica::default());
    for (spares, reproduced) in [(vec![], 0), (vec![case("1 2 3 boom"), case(LONG_WAY)], 5)] {
        let mut toy = Toy { armed_by: Some("arm"), ..toy() };
        let found = investigate(&first, &spares, &graph, None, &mut toy).await.unwrap();
        assert_eq!(found.reproduced, reproduced, "{}", words(&found));
    }
}

#[tokio::test]
async fn steps_as_found_bring_the_crash_although_one_of_their_widgets_is_gone() {
    let mut history = StepHistory::default();
    for (state, words) in
        [(0, "5"), (5, "arm"), (5, "9"), (5, "back"), (0, "4"), (4, "3"), (3, "boom")]
    {
        history.take(StateId(state), step(words));
    }
    let (case, mut toy) =
        (history.case(Signature(1), CrashKind::Java), Toy { armed_by: Some("arm"), ..toy() });
    let found = investigate(&case, &[], &Replica::default(), None, &mut toy).await.unwrap();
    assert_eq!((words(&found).as_str(), found.reproduced), ("5 arm Press Back 4 3 boom", 5));
}

#[tokio::test]
async fn a_double_tap_stays_only_if_a_single_one_will_not_do() {
    for (needs_double_tap, kind) in [(false, ActionKind::Tap), (true, ActionKind::DoubleTap)] {
        let found = triage(&mut Toy { needs_double_tap, ..toy() }, "1 2 3 boom!").await.unwrap();
        assert_eq!((found.steps[2].kind, found.reproduced), (kind, 5));
    }
}

#[tokio::test]
async fn the_step_that_arms_a_crash_is_kept() {
    let found = triage(&mut Toy { armed_by: Some("arm"), ..toy() }, LONG_WAY).await.unwrap();
    assert_eq!(words(&found), "5 arm Press Back 4 3 boom");
    assert_eq!(found.reproduced, found.attempts);
}

#[tokio::test]
async fn a_step_on_the_way_that_armed_a_crash_is_found_a_thousand_steps_later() {
    let way = format!("4 idle switch 3 back back {}1 2 3 boom", "5 back ".repeat(500));
    let found = triage(&mut Toy { armed_by: Some("switch"), ..toy() }, &way).await.unwrap();
    assert_eq!((words(&found).as_str(), found.reproduced), ("4 switch 3 boom", 5));
}

#[test]
fn a_history_keeps_the_steps_before_a_launch_unless_the_data_was_cleared() {
    let mut history = StepHistory::default();
    history.take(StateId(0), step("type"));
    history.relaunch();
    history.relaunch();
    let kinds = Vec::from_iter(history.steps().map(|step| step.kind));
    assert_eq!(kinds, [ActionKind::Text, ActionKind::Launch]);
    history.start_over();
    assert_eq!(history.steps().count(), 0);
}

#[test]
fn the_longest_loop_is_cut_first_and_one_that_holds_a_needed_one_is_not_tried() {
    let taken = |state| TakenStep { state: StateId(state), step: Arc::new(step("idle")) };
    let (history, all) = ([0, 1, 2, 1, 0, 3, 3].map(taken), [0, 1, 2, 3, 4, 5, 6]);
    let mut needed = Vec::new();
    while let Some(stretch) = longest_loop(&history, &all, &needed) {
        needed.push(stretch);
    }
    assert_eq!(needed, [0..4, 1..3, 5..6]);
}

#[tokio::test]
async fn a_crash_that_needs_the_way_that_it_was_found_by_keeps_that_way() {
    let found = triage(&mut Toy { armed_by: Some("2"), ..toy() }, LONG_WAY).await.unwrap();
    assert_eq!(words(&found), "1 2 3 boom");
}

#[tokio::test]
async fn a_road_that_no_longer_leads_there_is_gone_round() {
    let found = triage(&mut Toy { walled: Some(4), ..toy() }, LONG_WAY).await.unwrap();
    assert_eq!((words(&found).as_str(), found.reproduced), ("1 2 3 boom", 5));
}

#[tokio::test]
async fn a_flaky_crash_is_shortened_too_and_counted_as_flaky() {
    let found = triage(&mut Toy { spared_in_turn: 2, ..toy() }, LONG_WAY).await.unwrap();
    assert_eq!(words(&found), "4 3 boom");
    assert!((1..found.attempts).contains(&found.reproduced), "{found:?}");
}

#[tokio::test]
async fn a_crash_that_takes_a_step_three_times_has_it_three_times() {
    let mut toy = Toy { spared_at_first: 2, ..toy() };
    let found = triage(&mut toy, "1 2 3 boom boom boom").await.unwrap();
    assert_eq!((words(&found).as_str(), found.reproduced), ("4 3 boom boom boom", 5));
}

#[tokio::test]
async fn a_crash_that_never_comes_again_is_said_not_to() {
    let found = triage(&mut Toy { armed_by: Some("luck"), ..toy() }, LONG_WAY).await.unwrap();
    assert_eq!((found.reproduced, found.attempts), (0, 5));
}

#[tokio::test]
async fn a_small_allowance_gives_an_incomplete_finding_and_none_gives_none() {
    let found = triage(&mut Toy { allowance: 20, ..toy() }, LONG_WAY).await.unwrap();
    assert_eq!((found.reproduced, found.attempts, found.is_complete), (2, 2, false));
    assert_eq!(triage(&mut Toy::default(), LONG_WAY).await, None);
}

#[test]
fn a_road_out_of_a_form_holds_the_last_thing_typed_and_no_idle_tap() {
    let (mut history, graph) = (StepHistory::default(), Replica::default());
    history.start_over();
    assert_eq!(
        history.arrive(StateId(0), graph.read().transitions()),
        Some(Change::Started(StateId(0)))
    );
    for words in ["type", "idle", "type", "1"] {
        history.take(StateId(0), step(words));
    }
    let steps = vec![Arc::new(step("type")), Arc::new(step("1"))];
    let transition = Transition { from: StateId(0), to: StateId(1), steps };
    assert_eq!(
        history.arrive(StateId(1), graph.read().transitions()),
        Some(Change::TransitionFound(transition))
    );
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn shrinking_leaves_exactly_what_is_needed(is_needed in prop::collection::vec(prop::bool::weighted(0.1), 0..60)) {
        let needed: Vec<_> = (0..is_needed.len()).filter(|&at| is_needed[at]).collect();
        let mut kept: Vec<_> = (0..is_needed.len()).collect();
        let mut shrinker = Shrinker::new(kept.clone());
        while let Some(fewer) = shrinker.candidate() {
            let suffices = needed.iter().all(|it| fewer.contains(it));
            shrinker.learn(suffices);
            if suffices {
                kept = fewer;
            }
        }
        prop_assert_eq!(kept, needed);
    }
}
