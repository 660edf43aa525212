//! Wraps a strategy, and now and then plays a motif in place of its choices.

use rand::RngExt;
use tapswarm_core::trace::MotifStep;
use tapswarm_core::{Abstraction, Action, Random, Screen, seeded};
use tapswarm_graph::{Change, Graph};
use tapswarm_mubot::{Prediction, Request};

use super::{Play, Repertoire};
use crate::{Choice, Proposal, Strategy, View};

/// A motif counts as average until it has taken about this many steps.
const PRIOR_STEPS: f64 = 10.0;
/// Keeps a motif that pays from crowding out the strategy.
const MOST_FAVOUR: f64 = 3.0;

pub(crate) struct Injector {
    strategy: Box<dyn Strategy>,
    repertoire: Repertoire,
    random: Random,
    /// Whether a motif is started by how well it has paid.
    learns: bool,
    playing: Option<(u8, Play)>,
    step: Option<MotifStep>,
}

impl Injector {
    pub(crate) fn new(
        strategy: Box<dyn Strategy>,
        repertoire: Repertoire,
        random: Random,
        learns: bool,
    ) -> Self {
        Self { strategy, repertoire, random, learns, playing: None, step: None }
    }

    /// The square of the motif's finds for each step, against those of all steps lately.
    fn favour(&self, graph: &Graph, motif: u8) -> f64 {
        let (so_far, pace) = (graph.motif_yield(motif), f64::from(graph.atlas().pace()));
        if !self.learns || pace == 0.0 {
            return 1.0;
        }
        let finds = f64::from(so_far.finds) + PRIOR_STEPS * pace;
        (finds / (f64::from(so_far.steps) + PRIOR_STEPS) / pace).powi(2).min(MOST_FAVOUR)
    }

    fn start(&mut self, graph: &Graph) -> Option<(u8, Play)> {
        let index = self.random.random_range(0..self.repertoire.motifs.len());
        let chance = self.repertoire.rate * self.favour(graph, index as u8);
        let play = |seed| (index as u8, Play::new(&self.repertoire.motifs[index], seeded(seed)));
        (self.random.random::<f64>() < chance).then(|| play(self.random.random()))
    }

    fn carry_on(&mut self, view: View<'_>) -> Option<Choice> {
        let next = self.playing.as_mut()?.1.next(view, true);
        let (choice, step) = next.unzip();
        self.playing.take_if(|_| choice.is_none());
        self.step = step;
        choice
    }
}

impl Strategy for Injector {
    fn perceive(
        &mut self,
        screen: &Screen<'_>,
        activity: &str,
        graph: &Graph,
    ) -> (Abstraction, Vec<Change>) {
        let (abstraction, mut changes) = self.strategy.perceive(screen, activity, graph);
        if let Some((motif, _)) = self.playing.as_ref().filter(|_| self.learns) {
            changes.push(Change::Injected(*motif, graph.visits(abstraction.state) == 0));
        }
        (abstraction, changes)
    }

    fn question(&mut self, view: View<'_>) -> Option<Request> {
        self.strategy.question(view)
    }

    fn study(&mut self, view: View<'_>, prediction: Option<&Prediction>) -> Vec<Change> {
        self.strategy.study(view, prediction)
    }

    fn propose(&mut self, view: View<'_>, prediction: Option<&Prediction>) -> Proposal {
        // It is asked even when it is overruled, so that its plans keep up with the screen.
        let own = self.strategy.propose(view, prediction);
        let choice = self.carry_on(view).or_else(|| {
            self.playing = self.start(view.graph);
            self.carry_on(view)
        });
        choice.map_or(own, Proposal::from)
    }

    fn commit(&mut self, view: View<'_>, choice: &Choice) -> Option<Change> {
        self.strategy.commit(view, choice)
    }

    fn motif_step(&mut self) -> Option<MotifStep> {
        self.step.take()
    }

    fn overruled(&mut self, action: &Action) {
        self.playing = None;
        self.strategy.overruled(action);
    }

    fn notice(&mut self, action: &Action) {
        self.playing.take_if(|_| *action == Action::Launch);
        self.strategy.notice(action);
    }
}
