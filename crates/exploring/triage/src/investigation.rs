//! One crash's triage: find steps that bring it back, leave out what they can do without, and
//! count how often the rest works.

use std::sync::Arc;

use async_trait::async_trait;
use rustc_hash::{FxHashMap, FxHashSet};
use tapswarm_core::{ActionKind, CrashKind, LAUNCH_COST, ReplayStep, StateId};
use tapswarm_graph::{Case, Replica, Transition};

use crate::shrinker::Shrinker;
use crate::suspects::{longest_loop, suspects};
use crate::walk::{Router, Steps, Walk};

/// While searching, the last step is taken up to this many times more. That costs far less than a
/// launch each time, and misses a crash that comes one time in three once in 130.
const INSISTENCE: usize = 11;
const ATTEMPTS: u32 = 5;
/// Steps that have brought the crash only on insisting get this many to bring it by themselves.
const PATIENT_ATTEMPTS: u32 = 15;
/// Other ways tried to the same stops, when a transition leads elsewhere.
const DETOURS: usize = 4;
/// A walk that is lost further on costs too much to try again, and to keep a reserve for.
const LONG_WALK: usize = 40;

/// How a run from a launch ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trial {
    /// The wanted crash came, after this many steps.
    Crashed(usize),
    /// The step with this index could not be taken.
    Lost(usize),
    Survived,
}

/// A phone to try steps on.
#[async_trait]
pub trait Replayer: Send {
    /// The steps that the case may still take, where a launch counts as five.
    fn allowance(&self) -> u64;

    /// Launches the app and takes the steps. Those `for_the_record` may become the result.
    /// Nothing, if the phone cannot go on.
    async fn run(&mut self, steps: &Steps, for_the_record: bool) -> Option<Trial>;

    /// Like `run`, but leaves out the steps whose widgets are missing, and returns their indices.
    /// The trial is that of the other steps.
    async fn run_skipping(&mut self, steps: &Steps) -> Option<(Trial, Vec<usize>)>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShortestReplay {
    pub steps: Steps,
    pub attempts: u32,
    pub reproduced: u32,
    /// Whether the allowance was enough for all that there was to try.
    pub is_complete: bool,
}

/// The allowance has run out, or the phone has.
struct OutOfBudget;

struct Investigation<'a> {
    case: &'a Case,
    graph: &'a Replica,
    start: Option<StateId>,
    replayer: &'a mut dyn Replayer,
    closed: Vec<Transition>,
    /// For each list of steps: its attempts, and how many of them brought the crash unaided.
    tallies: FxHashMap<Steps, (u32, u32)>,
    /// Steps that were taken to their end, insisting included, and brought no crash.
    harmless: FxHashSet<Steps>,
    /// The shortest steps that have brought the crash, and the repeats of the last that it took.
    best: Option<(Steps, usize)>,
    first_tried: Option<Steps>,
}

/// `start` is the state that a launch on the replayer should show. Each of the `spares` is searched
/// only if no case before it has brought the crash. Nothing, if no run was made.
pub async fn investigate(
    case: &Case,
    spares: &[Arc<Case>],
    graph: &Replica,
    start: Option<StateId>,
    replayer: &mut dyn Replayer,
) -> Option<ShortestReplay> {
    let (closed, tallies, harmless) = Default::default();
    let (best, first_tried) = (None, None);
    let mut investigation = Investigation {
        case,
        graph,
        start,
        replayer,
        closed,
        tallies,
        harmless,
        best,
        first_tried,
    };
    let mut searched = investigation.search().await;
    for spare in spares {
        if investigation.best.is_none() {
            investigation.case = spare;
            searched = investigation.search().await;
        }
    }
    let is_shortest = searched.is_ok() && investigation.drop_haste().await.is_ok();
    let (mut steps, repeats) =
        investigation.best.clone().or(investigation.first_tried.clone().map(|steps| (steps, 0)))?;
    let mut is_measured = investigation.measure(&steps).await.is_ok();
    if is_measured && repeats > 0 && investigation.tallies[&steps].1 == 0 {
        // It was no matter of luck: the crash takes the same step several times.
        steps = insisting(&steps, repeats);
        is_measured = investigation.measure(&steps).await.is_ok();
    }
    let &(attempts, reproduced) = investigation.tallies.get(&steps)?;
    Some(ShortestReplay { steps, attempts, reproduced, is_complete: is_shortest && is_measured })
}

impl Investigation<'_> {
    async fn search(&mut self) -> Result<(), OutOfBudget> {
        let history = &self.case.history;
        let last = history.len().checked_sub(1);
        let way = last.and_then(|last| self.join(&[last])).unwrap_or_default();
        let all = Vec::from_iter(0..history.len());
        // The steps as they were found are the likeliest to work, so guesses must leave room for them.
        let is_whole = self.case.length as usize <= history.len();
        let as_found = if is_whole { cost(&self.steps_at(&all)) } else { 0 };
        for (number, stops) in suspects(history, &way).into_iter().enumerate() {
            if number > 1 && self.replayer.allowance() < 2 * as_found {
                break;
            }
            if self.visit(&stops).await? {
                self.drop_stops(stops).await?;
                return self
                    .drop_steps(|kind| kind == ActionKind::Text || kind.is_disturbance())
                    .await;
            }
        }
        if let Some(taken) = self.retrace(all).await? {
            self.drop_loops(taken).await?;
            self.drop_steps(|_| true).await?;
        }
        Ok(())
    }

    fn steps_at(&self, positions: &[usize]) -> Steps {
        positions.iter().map(|&at| self.case.history[at].step.clone()).collect()
    }

    /// Takes these steps of the history as far as their widgets show, since a real app seldom does
    /// the same for hundreds of steps. Returns those that it took, if they brought the crash.
    async fn retrace(&mut self, positions: Vec<usize>) -> Result<Option<Vec<usize>>, OutOfBudget> {
        let steps = self.steps_at(&positions);
        if self.harmless.contains(&steps) {
            return Ok(None);
        }
        self.afford(&steps)?;
        let run = self.replayer.run_skipping(&insisting(&steps, INSISTENCE)).await;
        let (trial, skipped) = run.ok_or(OutOfBudget)?;
        let was_taken = |(index, at)| (!skipped.contains(&index)).then_some(at);
        let taken: Vec<_> = positions.into_iter().enumerate().filter_map(was_taken).collect();
        Ok(match self.learn(&self.steps_at(&taken), trial) {
            Trial::Crashed(count) => Some(taken.into_iter().take(count).collect()),
            Trial::Lost(_) | Trial::Survived => None,
        })
    }

    /// Leaves out stretches of the history that end in the state where they began, longest first.
    async fn drop_loops(&mut self, mut kept: Vec<usize>) -> Result<(), OutOfBudget> {
        let mut needed = Vec::new();
        while let Some(stretch) = longest_loop(&self.case.history, &kept, &needed) {
            let fewer: Vec<_> = kept.iter().copied().filter(|at| !stretch.contains(at)).collect();
            match self.retrace(fewer).await? {
                Some(taken) => kept = taken,
                None => needed.push(stretch),
            }
        }
        Ok(())
    }

    fn join(&self, stops: &[usize]) -> Option<Walk> {
        let graph = self.graph.read();
        let router =
            Router { transitions: graph.transitions(), start: self.start?, closed: &self.closed };
        router.join(&self.case.history, stops)
    }

    /// Whether a walk by these stops brings the crash.
    async fn visit(&mut self, stops: &[usize]) -> Result<bool, OutOfBudget> {
        for _ in 0..=DETOURS {
            let Some(Walk { steps, places }) = self.join(stops) else { break };
            let mut trial = self.try_out(&steps).await?;
            if matches!(trial, Trial::Lost(at) if at > LONG_WALK) {
                break;
            } else if matches!(trial, Trial::Lost(_)) {
                // Once may be an advertisement.
                trial = self.try_out(&steps).await?;
            }
            let Trial::Lost(at) = trial else { return Ok(trial != Trial::Survived) };
            let Some(transition) = places[..=at].iter().rev().skip(1).find_map(|hop| hop.1.clone())
            else {
                break;
            };
            self.closed.push(transition);
        }
        self.closed.clear();
        Ok(false)
    }

    async fn drop_stops(&mut self, mut stops: Vec<usize>) -> Result<(), OutOfBudget> {
        // An ANR is logged some steps after its cause.
        let culprit = stops.pop_if(|_| self.case.kind != CrashKind::Anr);
        let mut shrinker = Shrinker::new(stops);
        while let Some(mut fewer) = shrinker.candidate() {
            fewer.extend(culprit);
            let closed = self.closed.clone();
            shrinker.learn(!fewer.is_empty() && self.visit(&fewer).await?);
            self.closed = closed;
        }
        Ok(())
    }

    /// Leaves out single steps of the best list, of the kinds that may be needless.
    async fn drop_steps(&mut self, may_go: fn(ActionKind) -> bool) -> Result<(), OutOfBudget> {
        let Some((steps, _)) = self.best.clone() else { return Ok(()) };
        let is_optional = |at: usize| at + 1 < steps.len() && may_go(steps[at].kind);
        let mut shrinker = Shrinker::new((0..steps.len()).filter(|&at| is_optional(at)).collect());
        while let Some(kept) = shrinker.candidate() {
            let stays = |at: &usize| !is_optional(*at) || kept.contains(at);
            let fewer = (0..steps.len()).filter(stays).map(|at| steps[at].clone()).collect();
            shrinker.learn(self.crashes(&fewer).await?);
        }
        Ok(())
    }

    /// Single taps replay alike on every phone, so they are kept if they will do.
    async fn drop_haste(&mut self) -> Result<(), OutOfBudget> {
        let Some((steps, _)) = self.best.clone() else { return Ok(()) };
        let calm = |step: &Arc<ReplayStep>| match step.kind {
            ActionKind::DoubleTap => Arc::new(step.as_single_tap()),
            _ => step.clone(),
        };
        let calm: Steps = steps.iter().map(calm).collect();
        if calm != steps && self.try_out(&calm).await? == Trial::Crashed(calm.len()) {
            self.best = Some((calm, 0));
        }
        Ok(())
    }

    async fn crashes(&mut self, steps: &Steps) -> Result<bool, OutOfBudget> {
        Ok(matches!(self.try_out(steps).await?, Trial::Crashed(_)))
    }

    async fn try_out(&mut self, steps: &Steps) -> Result<Trial, OutOfBudget> {
        if self.harmless.contains(steps) {
            return Ok(Trial::Survived);
        }
        self.afford(steps)?;
        let trial =
            self.replayer.run(&insisting(steps, INSISTENCE), false).await.ok_or(OutOfBudget)?;
        Ok(self.learn(steps, trial))
    }

    fn afford(&self, steps: &Steps) -> Result<(), OutOfBudget> {
        // What has been found must still be measured.
        let reserve = self.best.as_ref().map_or(0, |(best, _)| {
            cost(best) * if best.len() > LONG_WALK { 1 } else { u64::from(ATTEMPTS - 1) }
        });
        (self.replayer.allowance() >= cost(steps) + reserve).then_some(()).ok_or(OutOfBudget)
    }

    /// `trial` includes the insisting.
    fn learn(&mut self, steps: &Steps, trial: Trial) -> Trial {
        self.first_tried.get_or_insert_with(|| steps.clone());
        match trial {
            Trial::Crashed(taken) => {
                let needed = steps[..taken.min(steps.len())].to_vec();
                self.count(&needed, trial);
                if self.best.as_ref().is_none_or(|best| needed.len() < best.0.len()) {
                    let repeats = taken - needed.len();
                    self.best = Some((needed, repeats));
                }
                trial
            }
            Trial::Lost(at) if at < steps.len() => {
                self.count(steps, trial);
                trial
            }
            Trial::Lost(_) | Trial::Survived => {
                self.count(steps, trial);
                self.harmless.insert(steps.clone());
                Trial::Survived
            }
        }
    }

    async fn measure(&mut self, steps: &Steps) -> Result<(), OutOfBudget> {
        let mut is_on_record = false;
        loop {
            let (attempts, reproduced) = self.tallies.get(steps).copied().unwrap_or_default();
            let is_owed = reproduced == 0 && self.best.is_some();
            if is_on_record && attempts >= if is_owed { PATIENT_ATTEMPTS } else { ATTEMPTS } {
                return Ok(());
            }
            if self.replayer.allowance() < cost(steps) {
                return Err(OutOfBudget);
            }
            let trial = self.replayer.run(steps, true).await.ok_or(OutOfBudget)?;
            self.count(steps, trial);
            is_on_record = true;
        }
    }

    fn count(&mut self, steps: &Steps, trial: Trial) {
        let tally = self.tallies.entry(steps.clone()).or_default();
        tally.0 += 1;
        tally.1 += u32::from(matches!(trial, Trial::Crashed(taken) if taken <= steps.len()));
    }
}

fn cost(steps: &Steps) -> u64 {
    LAUNCH_COST + steps.len() as u64
}

/// Back, taken again, would only leave the screen, and a launch costs too much.
fn insisting(steps: &Steps, repeats: usize) -> Steps {
    let last =
        steps.last().filter(|step| !matches!(step.kind, ActionKind::Back | ActionKind::Launch));
    steps.iter().chain(last.into_iter().cycle().take(repeats)).cloned().collect()
}
