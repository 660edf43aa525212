//! One phone's part: it takes a suite, plays it, and tells the others how it did.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use tapswarm_core::trace::MotifStep;
use tapswarm_core::{
    Action, Author, Fitness, ParetoFront, Random, ReplayStep, ScriptBuilder, Signature, StateId,
    TimedStep,
};
use tapswarm_graph::{Change, Graph, SharedState};
use tapswarm_mubot::Prediction;

use super::genes::GeneRun;
use super::population::{Population, Suite, SuiteUpdate};
use super::variation::{child, random_suite};
use crate::motifs::MotifSet;
use crate::{Choice, Proposal, Setup, Strategy, View};

const REPORT_EVERY: u32 = 10;

pub(crate) struct Sapienz {
    random: Random,
    motif_set: MotifSet,
    strings: Vec<String>,
    evaluation: Option<Evaluation>,
    /// Of this phone's suites alone: a better one elsewhere can be lost with its host.
    front: ParetoFront<()>,
    script: ScriptBuilder,
    finished: Option<(Author, Vec<TimedStep>)>,
    motif_step: Option<MotifStep>,
}

/// A suite's evaluation so far.
struct Evaluation {
    suite: Arc<Suite>,
    sequence: usize,
    genes_begun: usize,
    gene_run: GeneRun,
    /// The sequence has run out or crashed, and the next starts after a launch.
    is_sequence_over: bool,
    states: FxHashSet<StateId>,
    /// Empty unless the phone measures the app's code.
    lines: FxHashSet<u32>,
    crashes: FxHashSet<Signature>,
    events: u32,
}

impl Sapienz {
    pub(crate) fn new(setup: Setup<'_>) -> Self {
        Self {
            random: setup.random(),
            motif_set: MotifSet::of(setup.settings),
            strings: setup.strings.to_vec(),
            evaluation: None,
            front: ParetoFront::default(),
            script: ScriptBuilder::default(),
            finished: None,
            motif_step: None,
        }
    }

    /// A lost phone's suite comes first.
    fn take_suite(&mut self, graph: &Graph) -> (Arc<Suite>, Change) {
        let population = graph.shared::<Population>();
        if let Some(suite) = population.abandoned(graph.phone_count()) {
            return (suite.clone(), Population::change(SuiteUpdate::StillRunning(suite.id)));
        }
        let parents: Vec<_> = population.parents().map(Arc::as_ref).collect();
        let suite = child(&parents, &mut self.random)
            .unwrap_or_else(|| random_suite(&self.motif_set, &mut self.random));
        let suite = Arc::new(suite);
        (suite.clone(), Population::change(SuiteUpdate::Bred(suite)))
    }
}

impl Evaluation {
    fn of(suite: Arc<Suite>) -> Self {
        let (sequence, genes_begun, is_sequence_over, states, crashes, events) = Default::default();
        let (gene_run, lines) = (GeneRun::Over, FxHashSet::default());
        Self {
            suite,
            sequence,
            genes_begun,
            gene_run,
            is_sequence_over,
            states,
            lines,
            crashes,
            events,
        }
    }

    fn fitness(&self) -> Fitness {
        let covered = if self.lines.is_empty() { self.states.len() } else { self.lines.len() };
        Fitness { states: covered as u32, crashes: self.crashes.len() as u32, events: self.events }
    }
}

impl Strategy for Sapienz {
    fn study(&mut self, view: View<'_>, _: Option<&Prediction>) -> Vec<Change> {
        let mut changes = Vec::new();
        if let Some(done) =
            self.evaluation.take_if(|current| current.sequence == current.suite.sequences.len())
        {
            let (fitness, steps) = (done.fitness(), self.script.take_before_last_launch());
            self.finished =
                self.front.offer(fitness, ()).then_some((Author::Sapienz(fitness), steps));
            changes.push(Population::change(SuiteUpdate::Judged(done.suite, fitness)));
        }
        let mut evaluation = self.evaluation.take().unwrap_or_else(|| {
            let (suite, change) = self.take_suite(view.graph);
            changes.push(change);
            Evaluation::of(suite)
        });
        evaluation.states.insert(view.abstraction.state);
        changes.extend(
            evaluation
                .events
                .is_multiple_of(REPORT_EVERY)
                .then_some(Population::change(SuiteUpdate::StillRunning(evaluation.suite.id))),
        );
        self.evaluation = Some(evaluation);
        changes
    }

    fn propose(&mut self, view: View<'_>, _: Option<&Prediction>) -> Proposal {
        while let Some(evaluation) =
            self.evaluation.as_mut().filter(|current| !current.is_sequence_over)
        {
            if let Some((choice, motif_step)) = evaluation.gene_run.next(view, &self.strings) {
                (evaluation.events, self.motif_step) = (evaluation.events + 1, motif_step);
                return choice.into();
            }
            match evaluation
                .suite
                .sequences
                .get(evaluation.sequence)
                .and_then(|genes| genes.get(evaluation.genes_begun))
            {
                Some(&gene) => evaluation.gene_run = GeneRun::of(gene, &self.motif_set),
                None => evaluation.is_sequence_over = true,
            }
            evaluation.genes_begun += 1;
        }
        Choice::blind(Action::Launch, "the next sequence").into()
    }

    fn motif_step(&mut self) -> Option<MotifStep> {
        self.motif_step.take()
    }

    fn finished_script(&mut self) -> Option<(Author, Vec<TimedStep>)> {
        self.finished.take()
    }

    fn wants_clean_start(&self) -> bool {
        true
    }

    fn notice(&mut self, action: &Action, step: Option<&ReplayStep>) {
        self.script.push(action, step, None);
        let Some(evaluation) = self.evaluation.as_mut().filter(|_| *action == Action::Launch)
        else {
            return;
        };
        evaluation.gene_run = GeneRun::Over;
        if std::mem::take(&mut evaluation.is_sequence_over) {
            (evaluation.sequence, evaluation.genes_begun) =
                (evaluation.suite.sequences.len().min(evaluation.sequence + 1), 0);
        }
    }

    fn notice_code(&mut self, lines: &[u32]) {
        self.evaluation.iter_mut().for_each(|evaluation| evaluation.lines.extend(lines));
    }

    fn notice_crash(&mut self, signature: Signature) {
        if let Some(evaluation) = &mut self.evaluation {
            evaluation.crashes.insert(signature);
            evaluation.is_sequence_over = true;
        }
    }
}
