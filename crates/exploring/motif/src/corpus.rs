//! The sequences that are searched, and what a set of instances in them is worth.

use std::collections::BTreeMap;
use std::f64::consts::LOG2_E;

use tapswarm_core::Event;

/// Imaginary instances, spread like the background, that keep a few real ones from looking certain.
pub(crate) const PSEUDOCOUNT: f64 = 2.0;

/// An index into [`Corpus::events`].
pub(crate) type Letter = u16;

pub(crate) struct Corpus {
    pub(crate) events: Vec<Event>,
    pub(crate) sequences: Vec<Vec<Letter>>,
    /// Each letter's share of all events, before any instance was removed.
    pub(crate) background: Vec<f64>,
    /// What it takes to say where in its sequence an instance lies.
    pub(crate) place_bits: f64,
}

/// How often each letter stands at each position of some instances.
pub(crate) struct Profile<'c> {
    background: &'c [f64],
    counts: Vec<u32>,
    pub(crate) support: usize,
}

impl Corpus {
    pub(crate) fn new(sequences: &[Vec<Event>]) -> Self {
        let mut counts = BTreeMap::<Event, f64>::new();
        sequences.iter().flatten().for_each(|&event| *counts.entry(event).or_default() += 1.0);
        let (total, events) =
            (counts.values().sum::<f64>(), Vec::from_iter(counts.keys().copied()));
        let letter = |event: &Event| events.partition_point(|known| known < event) as Letter;
        Self {
            sequences: sequences.iter().map(|events| events.iter().map(letter).collect()).collect(),
            background: counts.values().map(|count| count / total).collect(),
            place_bits: (total / sequences.len() as f64).max(1.0).log2(),
            events,
        }
    }

    /// Equation 2 alone is largest for one long instance. So each instance earns its information
    /// less the bits of its place, and each position pays what Akaike's criterion asks for its
    /// free probabilities.
    pub(crate) fn score(&self, profile: &Profile<'_>) -> f64 {
        let position_bits = (self.events.len() as f64 - 1.0) * LOG2_E;
        profile.support as f64 * (profile.information(PSEUDOCOUNT) - self.place_bits)
            - profile.positions().len() as f64 * position_bits
    }
}

impl<'c> Profile<'c> {
    pub(crate) fn of<'i>(
        background: &'c [f64],
        width: usize,
        instances: impl Iterator<Item = &'i [Letter]>,
    ) -> Self {
        let (mut counts, mut support) = (vec![0; width * background.len()], 0);
        for instance in instances {
            support += 1;
            for (position, &letter) in instance.iter().enumerate() {
                counts[position * background.len() + usize::from(letter)] += 1;
            }
        }
        Self { background, counts, support }
    }

    fn positions(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.counts.chunks(self.background.len())
    }

    /// For each position and letter: `p`, and the logarithm of its ratio to the background's.
    pub(crate) fn terms(&self, pseudocount: f64) -> impl Iterator<Item = (f64, f64)> {
        self.counts.iter().zip(self.background.iter().cycle()).map(move |(&count, usual)| {
            let p = (f64::from(count) + pseudocount * usual) / (self.support as f64 + pseudocount);
            (p, (p / usual).log2())
        })
    }

    /// Equation 2, in bits.
    pub(crate) fn information(&self, pseudocount: f64) -> f64 {
        self.terms(pseudocount).filter(|(p, _)| *p > 0.0).map(|(p, ratio)| p * ratio).sum()
    }

    /// The commonest letter at each position.
    pub(crate) fn consensus(&self) -> Vec<Letter> {
        let commonest =
            |counts: &[u32]| (0..).zip(counts).max_by_key(|pair| pair.1).map(|pair| pair.0);
        self.positions().filter_map(commonest).collect()
    }
}
