//! What a simulated phone counts by itself.

use tapswarm_core::SimulatorScore;

use crate::AppModel;
use crate::model::{CrashIndex, ScreenIndex};

/// The distinct screens and crashes that one phone has met, by their indices in the model.
#[derive(Default)]
pub struct Tally {
    screens: Bits,
    crashes: Bits,
}

impl Tally {
    pub fn see(&mut self, screen: ScreenIndex) {
        self.screens.insert(screen.0);
    }

    pub fn trigger(&mut self, crash: CrashIndex) {
        self.crashes.insert(crash.0);
    }

    pub fn absorb(&mut self, other: &Self) {
        self.screens.absorb(&other.screens);
        self.crashes.absorb(&other.crashes);
    }

    /// What was counted here and not in `known`, in the model's order.
    pub fn beyond(&self, known: &Self, model: &AppModel) -> SimulatorScore {
        SimulatorScore {
            screens: (self.screens.without(&known.screens))
                .map(|index| model.screen(ScreenIndex(index)).id.clone())
                .collect(),
            crashes: (self.crashes.without(&known.crashes))
                .map(|index| model.crash(CrashIndex(index)).name.clone())
                .collect(),
        }
    }
}

/// One bit for each screen keeps a phone within a few kilobytes, however large the model.
#[derive(Default)]
struct Bits(Vec<u64>);

impl Bits {
    fn insert(&mut self, index: usize) {
        self.0.resize(self.0.len().max(index / 64 + 1), 0);
        self.0[index / 64] |= 1 << (index % 64);
    }

    fn absorb(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(word, more)| *word |= more);
    }

    fn without(&self, other: &Self) -> impl Iterator<Item = usize> {
        (self.0.iter().enumerate())
            .map(|(at, word)| (at, word & !other.0.get(at).copied().unwrap_or(0)))
            .filter(|(_, word)| *word != 0)
            .flat_map(|(at, word)| {
                (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| at * 64 + bit)
            })
    }
}
