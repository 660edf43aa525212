//! The genetic algorithm for one motif: Algorithm 1, lines 6 to 16.

use rand::RngExt;
use rand::seq::IndexedRandom;
use tapswarm_core::Random;

use crate::Settings;
use crate::corpus::{Corpus, Letter, PSEUDOCOUNT, Profile};

const TOURNAMENT: usize = 3;
/// One in so many of the parents survives by its merit alone.
const ELITE_SHARE: usize = 8;
const CROSSOVER: f64 = 0.4;

/// A candidate motif: its length, and where in each sequence its instance starts, if it has one.
#[derive(Clone)]
pub(crate) struct Individual {
    pub(crate) width: usize,
    pub(crate) places: Vec<Option<u8>>,
    /// Minus infinity while it lacks the least support.
    pub(crate) score: f64,
}

pub(crate) struct Search<'a> {
    pub(crate) corpus: &'a Corpus,
    pub(crate) settings: &'a Settings,
    pub(crate) random: &'a mut Random,
}

impl Individual {
    pub(crate) fn profile<'c>(&self, corpus: &'c Corpus) -> Profile<'c> {
        let instances = corpus.sequences.iter().zip(&self.places).filter_map(|(sequence, &at)| {
            let start = usize::from(at?);
            sequence.get(start..start + self.width)
        });
        Profile::of(&corpus.background, self.width, instances)
    }

    /// Drops instances until each agrees with the consensus at most positions, and gives the profile
    /// of the rest. A profile treats positions apart, so a blend of two motifs, which is nothing
    /// that anybody did, would otherwise outscore either.
    pub(crate) fn purify<'c>(&mut self, corpus: &'c Corpus) -> Profile<'c> {
        loop {
            let profile = self.profile(corpus);
            let (consensus, mut is_pure) = (profile.consensus(), true);
            for (place, sequence) in self.places.iter_mut().zip(&corpus.sequences) {
                let Some(start) = place.map(usize::from) else { continue };
                let pairs = sequence.iter().skip(start).zip(&consensus);
                if 2 * pairs.filter(|(one, other)| one == other).count() <= self.width {
                    (*place, is_pure) = (None, false);
                }
            }
            if is_pure {
                return profile;
            }
        }
    }
}

impl Search<'_> {
    /// `progress` is called after each generation.
    pub(crate) fn run(&mut self, progress: &mut dyn FnMut()) -> Option<Individual> {
        let size = self.settings.population;
        let by_merit = |a: &Individual, b: &Individual| b.score.total_cmp(&a.score);
        let mut population = Vec::new();
        // Most random starts miss the motif altogether, so the best of several are kept.
        for _ in 0..4 * size {
            let newcomer = self.newcomer()?;
            population.push(self.evaluate(newcomer));
            population.sort_by(by_merit);
            population.truncate(size);
        }
        for _ in 0..self.settings.generations {
            let children: Vec<_> = (0..size).map(|_| self.child(&population)).collect();
            population.truncate(size.div_ceil(ELITE_SHARE));
            population.extend(children);
            population.sort_by(by_merit);
            population.truncate(size);
            progress();
        }
        population.into_iter().next().filter(|best| best.score.is_finite())
    }

    fn evaluate(&self, mut individual: Individual) -> Individual {
        let profile = individual.purify(self.corpus);
        let is_supported = profile.support >= self.settings.min_support;
        let score = if is_supported { self.corpus.score(&profile) } else { f64::NEG_INFINITY };
        Individual { score, ..individual }
    }

    /// A random stretch of one sequence, and the places in the others that are most like it.
    fn newcomer(&mut self) -> Option<Individual> {
        let (least, most) = (self.settings.min_length, self.settings.max_length);
        let sequence = self.corpus.sequences.choose(self.random)?;
        let width = self.random.random_range(least..=most.min(sequence.len()));
        let start = self.random.random_range(0..=sequence.len() - width);
        let instance = [&sequence[start..start + width]].into_iter();
        Some(self.aligned(&Profile::of(&self.corpus.background, width, instance), width))
    }

    /// The population is sorted, so the lowest index wins a tournament.
    fn select<'p>(&mut self, population: &'p [Individual]) -> &'p Individual {
        let entrants = (0..TOURNAMENT).map(|_| self.random.random_range(0..population.len()));
        &population[entrants.min().unwrap_or(0)]
    }

    fn child(&mut self, population: &[Individual]) -> Individual {
        let mut child = self.select(population).clone();
        if self.random.random_bool(CROSSOVER) {
            let cut = self.random.random_range(0..child.places.len());
            child.places[cut..].copy_from_slice(&self.select(population).places[cut..]);
            self.reframe(&mut child, 0, 0);
        }
        let by = if self.random.random() { 1 } else { -1 };
        match self.random.random_range(0..20) {
            0 => child = self.newcomer().unwrap_or(child),
            1..3 => self.reframe(&mut child, by, 0),
            3..6 => self.reframe(&mut child, 0, by),
            6..9 => self.reframe(&mut child, -by, by),
            9..13 => child = self.aligned(&child.profile(self.corpus), child.width),
            _ => self.move_one(&mut child),
        }
        self.evaluate(child)
    }

    /// Shifts and lengthens all instances alike. Those that no longer fit their sequence are lost.
    fn reframe(&self, individual: &mut Individual, shift: i8, growth: i8) {
        let width = individual.width.saturating_add_signed(growth.into());
        individual.width = width.clamp(self.settings.min_length, self.settings.max_length);
        for (place, sequence) in individual.places.iter_mut().zip(&self.corpus.sequences) {
            *place = (place.and_then(|at| at.checked_add_signed(shift)))
                .filter(|&at| usize::from(at) + individual.width <= sequence.len());
        }
    }

    fn move_one(&mut self, individual: &mut Individual) {
        let index = self.random.random_range(0..individual.places.len());
        let starts = (self.corpus.sequences[index].len() + 1).saturating_sub(individual.width);
        let start = self.random.random_range(0..=starts);
        individual.places[index] = (start < starts).then_some(start as u8);
    }

    /// Moves every instance to the place that fits `profile` best. Moving one at a time would take
    /// as many generations as there are sequences.
    fn aligned(&self, profile: &Profile<'_>, width: usize) -> Individual {
        let ratios: Vec<f32> = profile.terms(PSEUDOCOUNT).map(|(_, ratio)| ratio as f32).collect();
        let positions: Vec<_> = ratios.chunks(self.corpus.events.len()).collect();
        let best_place = |sequence: &Vec<Letter>| {
            let mut best = (f32::NEG_INFINITY, None);
            for (start, window) in sequence.windows(width).enumerate() {
                let terms = window.iter().zip(&positions).map(|(&it, at)| at[usize::from(it)]);
                let fit: f32 = terms.sum();
                if fit > best.0 {
                    best = (fit, Some(start as u8));
                }
            }
            best
        };
        let best: Vec<_> = self.corpus.sequences.iter().map(best_place).collect();
        let mut bar = self.corpus.place_bits as f32;
        let least = self.settings.min_support.min(best.len());
        if best.iter().filter(|fit| fit.0 >= bar).count() < least {
            let mut fits: Vec<_> = best.iter().map(|fit| fit.0).collect();
            bar = *fits.select_nth_unstable_by(least - 1, |a, b| b.total_cmp(a)).1;
        }
        let places = best.into_iter().map(|(fit, place)| place.filter(|_| fit >= bar)).collect();
        Individual { width, places, score: f64::NEG_INFINITY }
    }
}
