//! Takes one phone round its targets. At each it takes the steps that ran changed code and tries the
//! widgets, and then leaves the phone to the strategy for a while.

use std::collections::BTreeSet;

use tapswarm_core::trace::AimRecord;
use tapswarm_core::{Action, MethodKey};
use tapswarm_graph::{Atlas, Landmark};
use tapswarm_steering::Steering;
use tapswarm_strategies::{Choice, View};

use crate::Targets;
use crate::journey::{Journey, Position};
use crate::sweep::Sweep;

const MAX_TRAVEL_STEPS: u32 = 120;
/// At a target. In the first round it is brief, so that a short campaign gets to all of them.
const VISIT_STEPS: u32 = 60;
const BRIEF_VISIT_STEPS: u32 = 12;
/// The strategy's turn after a visit. It doubles for as long as no target can be reached, since the
/// way may need data that only exploring makes.
const TURN_STEPS: u32 = 40;
const MAX_DOUBLINGS: u32 = 4;

#[derive(Clone, Copy)]
enum Phase {
    /// Each holds the steps that are left of it.
    Travel(u32),
    Visit(u32),
    Strategy(u32),
}

pub struct Pilot<'a> {
    targets: &'a Targets,
    steering: &'a Steering,
    /// The target in hand, and how many this phone has been through.
    current: usize,
    turns: usize,
    phase: Phase,
    /// How many of the target's own steps this visit has taken.
    steps_taken: usize,
    /// Targets in a row that could not be reached.
    failures: usize,
    journey: Journey,
    sweep: Sweep,
    has_chosen: bool,
    reached: BTreeSet<usize>,
    ran: BTreeSet<&'a str>,
    news: AimRecord,
}

impl<'a> Pilot<'a> {
    /// `shard` spreads a campaign's phones over the targets.
    pub fn new(targets: &'a Targets, steering: &'a Steering, shard: u32) -> Self {
        Self {
            targets,
            steering,
            current: shard as usize % targets.list.len().max(1),
            turns: 0,
            phase: Phase::Travel(MAX_TRAVEL_STEPS),
            steps_taken: 0,
            failures: 0,
            journey: Journey::default(),
            sweep: Sweep::default(),
            has_chosen: false,
            reached: BTreeSet::new(),
            ran: BTreeSet::new(),
            news: targets.declaration(),
        }
    }

    /// Is told of every upright screen of the app, whoever has led there.
    pub fn arrive(&mut self, here: &Landmark, atlas: &mut Atlas) {
        self.journey.arrive(here, atlas);
        self.sweep.arrive(here.id());
        let known_as = self.journey.known_as().and_then(|id| atlas.landmark(id));
        for (index, target) in self.targets.list.iter().enumerate() {
            // A feed's row opens another page each time, and any of them will do.
            let is_as_good =
                known_as.is_some_and(|known| known.is_title_content && target.is_code_on(known));
            if (target.is(here) || is_as_good) && self.reached.insert(index) {
                self.news.reached.push(target.name.clone());
                if let Phase::Strategy(_) = self.phase {
                    self.begin(index);
                }
            }
        }
    }

    pub fn notice_code(&mut self, methods: &[MethodKey]) {
        let changes = methods.iter().flat_map(|&method| self.targets.changes_of(method));
        self.news.ran.extend(changes.filter(|name| self.ran.insert(name)).cloned());
    }

    /// Is told of every action in the app, and of every launch.
    pub fn notice(&mut self, action: &Action) {
        self.journey.notice(action, std::mem::take(&mut self.has_chosen));
        let (Phase::Travel(left) | Phase::Visit(left) | Phase::Strategy(left)) = &mut self.phase;
        *left = left.saturating_sub(action.cost() as u32);
    }

    /// What the trace has yet to be told.
    pub fn take_news(&mut self) -> Option<AimRecord> {
        Some(std::mem::take(&mut self.news)).filter(|news| *news != AimRecord::default())
    }

    /// Nothing, if the strategy is to choose.
    pub fn choose(&mut self, view: View<'_>, here: &Landmark, atlas: &mut Atlas) -> Option<Choice> {
        let at = Position { view, here, steering: self.steering };
        let mut choice = None;
        for _ in 0..self.targets.list.len() {
            match self.phase {
                Phase::Strategy(1..) => break,
                Phase::Strategy(0) => self.begin((self.current + 1) % self.targets.list.len()),
                Phase::Travel(_) | Phase::Visit(_) => {}
            }
            choice = self.approach(&at, atlas);
            if choice.is_some() {
                break;
            }
            self.end_turn();
        }
        self.has_chosen = choice.is_some();
        choice
    }

    fn begin(&mut self, target: usize) {
        (self.current, self.steps_taken) = (target, 0);
        self.phase = Phase::Travel(MAX_TRAVEL_STEPS);
        self.journey.start_over();
    }

    fn is_first_round(&self) -> bool {
        self.turns + 1 < self.targets.list.len()
    }

    /// Nothing once the visit is over, or the target is out of reach.
    fn approach(&mut self, at: &Position<'_>, atlas: &mut Atlas) -> Option<Choice> {
        let target = &self.targets.list[self.current];
        if matches!(self.phase, Phase::Travel(0)) {
            return None;
        }
        if let Some(choice) = self.journey.go_on(at, atlas) {
            return Some(choice);
        }
        let known_as = self.journey.known_as().and_then(|id| atlas.landmark(id));
        if !target.is_goal(at.here) && !known_as.is_some_and(|known| target.is_goal(known)) {
            if matches!(self.phase, Phase::Visit(0)) {
                return None;
            }
            let way = self.journey.head_for(&|screen| target.is_goal(screen), at, atlas);
            // Where no route leads to the screen as it was, one with its title will do.
            if way.is_some() || !target.is(at.here) {
                return way;
            }
        }
        if let Phase::Travel(_) = self.phase {
            let steps = if self.is_first_round() { BRIEF_VISIT_STEPS } else { VISIT_STEPS };
            self.phase = Phase::Visit(steps + 3 * target.steps.len() as u32);
        }
        while let Some(&step) = target.steps.get(self.steps_taken) {
            self.steps_taken += 1;
            if let Some(choice) = self.journey.take(step, at, atlas) {
                return Some(choice);
            }
        }
        if matches!(self.phase, Phase::Visit(0)) {
            return None;
        }
        let choice = self.sweep.next(at.view, at.here.id(), atlas, None, "try a target's widgets");
        if choice.is_none() {
            self.sweep = Sweep::default();
        }
        choice
    }

    fn end_turn(&mut self) {
        let (has_visited, count) = (matches!(self.phase, Phase::Visit(_)), self.targets.list.len());
        self.failures = if has_visited { 0 } else { self.failures + 1 };
        let steps = match self.failures {
            0 if self.is_first_round() => 0,
            0 => TURN_STEPS,
            failures if failures.is_multiple_of(count) => {
                TURN_STEPS << ((failures / count - 1) as u32).min(MAX_DOUBLINGS)
            }
            _ => 0,
        };
        (self.phase, self.turns) = (Phase::Strategy(steps), self.turns + 1);
    }
}
