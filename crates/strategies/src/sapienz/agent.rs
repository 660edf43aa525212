//! One phone's part: it takes a suite, plays it, and tells the others how it did.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use tapswarm_core::trace::MotifStep;
use tapswarm_core::{Action, Fitness, ParetoFront, Random, Signature, StateId};
use tapswarm_graph::{Change, Graph, Suite};
use tapswarm_mubot::Prediction;

use super::genes::Expression;
use super::variation::{child, random_suite};
use crate::motifs::Repertoire;
use crate::{Choice, Proposal, Strategy, View};

const TEND_EVERY: u32 = 10;

pub(crate) struct Sapienz {
    random: Random,
    repertoire: Repertoire,
    strings: Vec<String>,
    trial: Option<Trial>,
    /// Of this phone's suites alone: a better one elsewhere can be lost with its host.
    front: ParetoFront<()>,
    finished: Option<(Fitness, bool)>,
    motif_step: Option<MotifStep>,
}

/// A suite's evaluation so far.
struct Trial {
    suite: Arc<Suite>,
    sequence: usize,
    genes_begun: usize,
    expression: Expression,
    /// The sequence has run out or crashed, and the next starts after a launch.
    is_sequence_over: bool,
    states: FxHashSet<StateId>,
    crashes: FxHashSet<Signature>,
    events: u32,
}

impl Sapienz {
    pub(crate) fn new(random: Random, repertoire: Repertoire, strings: &[String]) -> Self {
        let (strings, front) = (strings.to_vec(), ParetoFront::default());
        Self { random, repertoire, strings, front, trial: None, finished: None, motif_step: None }
    }

    /// A lost phone's suite comes first.
    fn take_suite(&mut self, graph: &Graph) -> (Arc<Suite>, Change) {
        if let Some(suite) = graph.population().abandoned(graph.cases().crew()) {
            return (suite.clone(), Change::Tended(suite.id));
        }
        let parents: Vec<_> = graph.population().parents().map(Arc::as_ref).collect();
        let suite = child(&parents, &mut self.random)
            .unwrap_or_else(|| random_suite(&self.repertoire, &mut self.random));
        let suite = Arc::new(suite);
        (suite.clone(), Change::Bred(suite))
    }
}

impl Trial {
    fn of(suite: Arc<Suite>) -> Self {
        let (sequence, genes_begun, is_sequence_over, states, crashes, events) = Default::default();
        let expression = Expression::Over;
        Self { suite, sequence, genes_begun, expression, is_sequence_over, states, crashes, events }
    }

    fn fitness(&self) -> Fitness {
        let (states, crashes) = (self.states.len() as u32, self.crashes.len() as u32);
        Fitness { states, crashes, events: self.events }
    }
}

impl Strategy for Sapienz {
    fn study(&mut self, view: View<'_>, _: Option<&Prediction>) -> Vec<Change> {
        let mut changes = Vec::new();
        if let Some(done) = self.trial.take_if(|it| it.sequence == it.suite.sequences.len()) {
            let fitness = done.fitness();
            self.finished = Some((fitness, self.front.offer(fitness, ())));
            changes.push(Change::Judged(done.suite, fitness));
        }
        let mut trial = self.trial.take().unwrap_or_else(|| {
            let (suite, change) = self.take_suite(view.graph);
            changes.push(change);
            Trial::of(suite)
        });
        trial.states.insert(view.abstraction.state);
        changes.extend(
            trial.events.is_multiple_of(TEND_EVERY).then_some(Change::Tended(trial.suite.id)),
        );
        self.trial = Some(trial);
        changes
    }

    fn propose(&mut self, view: View<'_>, _: Option<&Prediction>) -> Proposal {
        while let Some(trial) = self.trial.as_mut().filter(|it| !it.is_sequence_over) {
            if let Some((choice, motif_step)) = trial.expression.next(view, &self.strings) {
                (trial.events, self.motif_step) = (trial.events + 1, motif_step);
                return choice.into();
            }
            match trial.suite.sequences.get(trial.sequence).and_then(|it| it.get(trial.genes_begun))
            {
                Some(&gene) => trial.expression = Expression::of(gene, &self.repertoire),
                None => trial.is_sequence_over = true,
            }
            trial.genes_begun += 1;
        }
        Choice::blind(Action::Launch, "the next sequence").into()
    }

    fn motif_step(&mut self) -> Option<MotifStep> {
        self.motif_step.take()
    }

    fn finished_suite(&mut self) -> Option<(Fitness, bool)> {
        self.finished.take()
    }

    fn notice(&mut self, action: &Action) {
        let Some(trial) = self.trial.as_mut().filter(|_| *action == Action::Launch) else { return };
        trial.expression = Expression::Over;
        if std::mem::take(&mut trial.is_sequence_over) {
            (trial.sequence, trial.genes_begun) =
                (trial.suite.sequences.len().min(trial.sequence + 1), 0);
        }
    }

    fn notice_crash(&mut self, signature: Signature) {
        if let Some(trial) = &mut self.trial {
            trial.crashes.insert(signature);
            trial.is_sequence_over = true;
        }
    }
}
