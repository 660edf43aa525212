//! One crash's triage: find steps that bring it back, leave out what they can do without, and
//! count how often the rest works.

use async_trait::async_trait;
use rustc_hash::{FxHashMap, FxHashSet};
use tapswarm_core::{ActionKind, CrashKind, LAUNCH_COST, StateId};
use tapswarm_graph::{Case, Replica, Transition};

use crate::history::filled_form;
use crate::shrinker::Shrinker;
use crate::walk::{Router, Steps, Walk};

/// While searching, the last step is taken up to this many times more. That costs far less than a
/// launch each time, and misses a crash that comes one time in three once in 130.
const INSISTENCE: usize = 11;
const ATTEMPTS: u32 = 5;
/// Steps that have brought the crash only on insisting get this many to bring it by themselves.
const PATIENT_ATTEMPTS: u32 = 15;
/// How many of the last steps may have a part in a crash that the last alone does not bring.
const RECENT: usize = 8;
/// Other ways tried to the same stops, when a transition leads elsewhere.
const DETOURS: usize = 4;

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

/// `start` is the state that a launch on the replayer should show. Nothing, if no run was made.
pub async fn investigate(
    case: &Case,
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
    let is_shortest = investigation.search().await.is_ok();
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
        let mut widening = 0;
        while let Some(stops) = self.suspects(widening) {
            if self.visit(&stops).await? {
                self.drop_stops(stops).await?;
                return self.drop_steps(|kind| kind == ActionKind::Text).await;
            }
            widening += 1;
        }
        let as_found = self.case.history.iter().map(|taken| taken.step.clone()).collect();
        if self.crashes(&as_found).await? {
            self.drop_steps(|_| true).await?;
        }
        Ok(())
    }

    /// Ever more of the history's steps, as positions in it. The last step is always among them.
    fn suspects(&self, widening: usize) -> Option<Vec<usize>> {
        let history = &self.case.history;
        let last = history.len().checked_sub(1)?;
        let is_idle = |at: usize| at == last || history[at].state == history[at + 1].state;
        let all = 0..=last;
        let chosen: Vec<usize> = match widening {
            0 => {
                let form = filled_form(history.iter());
                all.filter(|&at| form.iter().any(|&typing| std::ptr::eq(typing, &history[at])))
                    .collect()
            }
            1 => return Some((last.saturating_sub(RECENT)..=last).collect()),
            // A step that seemed to do nothing has set something: on the way, or anywhere.
            2 => {
                let way = self.join(&[last]).unwrap_or_default().places;
                let place = |at: usize| way.iter().position(|hop| hop.0 == history[at].state);
                let mut near: Vec<_> =
                    all.filter(|&at| is_idle(at) && place(at).is_some()).collect();
                near.sort_by_key(|&at| place(at));
                near
            }
            3 => all.filter(|&at| is_idle(at)).collect(),
            4 => {
                all.filter(|&at| at == last || history[at].step.kind != ActionKind::Back).collect()
            }
            _ => return None,
        };
        let mut seen = FxHashSet::default();
        let is_new =
            |&at: &usize| at == last || seen.insert((history[at].state, &history[at].step));
        Some(chosen.into_iter().filter(is_new).collect())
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
            if matches!(trial, Trial::Lost(_)) {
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

    async fn crashes(&mut self, steps: &Steps) -> Result<bool, OutOfBudget> {
        Ok(matches!(self.try_out(steps).await?, Trial::Crashed(_)))
    }

    async fn try_out(&mut self, steps: &Steps) -> Result<Trial, OutOfBudget> {
        if self.harmless.contains(steps) {
            return Ok(Trial::Survived);
        }
        // What has been found must still be measured.
        let reserve = self.best.as_ref().map_or(0, |best| cost(&best.0) * u64::from(ATTEMPTS - 1));
        if self.replayer.allowance() < cost(steps) + reserve {
            return Err(OutOfBudget);
        }
        let trial =
            self.replayer.run(&insisting(steps, INSISTENCE), false).await.ok_or(OutOfBudget)?;
        self.first_tried.get_or_insert_with(|| steps.clone());
        self.count(steps, trial);
        match trial {
            Trial::Crashed(taken) => {
                let needed = taken.min(steps.len());
                if self.best.as_ref().is_none_or(|best| needed < best.0.len()) {
                    self.best = Some((steps[..needed].to_vec(), taken - needed));
                }
                Ok(trial)
            }
            Trial::Lost(at) if at < steps.len() => Ok(trial),
            Trial::Lost(_) | Trial::Survived => {
                self.harmless.insert(steps.clone());
                Ok(Trial::Survived)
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

/// Back, taken again, would only leave the screen.
fn insisting(steps: &Steps, repeats: usize) -> Steps {
    let last = steps.last().filter(|step| step.kind != ActionKind::Back);
    steps.iter().chain(last.into_iter().cycle().take(repeats)).cloned().collect()
}
