//! Makes suites: random ones at first, and then children. No operator invents or alters a gene.

use rand::RngExt;
use rand::seq::IndexedRandom;
use tapswarm_core::Random;

use super::population::{Gene, GeneKind, Suite};
use crate::motifs::MotifSet;

const SEQUENCES: usize = 5;
/// Sapienz starts with up to 500, at which one suite takes half an hour.
const GENES: std::ops::RangeInclusive<usize> = 20..=100;
const FORM_RATE: f64 = 0.1;
const CROSSOVER: f64 = 0.7;
const MUTATION: f64 = 0.3;

pub(super) fn random_suite(motif_set: &MotifSet, random: &mut Random) -> Suite {
    let gene = |random: &mut Random| {
        let kind = if !motif_set.is_empty() && random.random_bool(motif_set.rate) {
            GeneKind::Mined(random.random_range(0..motif_set.motifs.len()) as u8)
        } else if random.random_bool(FORM_RATE) {
            GeneKind::Form
        } else {
            GeneKind::Atomic
        };
        Gene { kind, seed: random.random() }
    };
    let mut sequence = || (0..random.random_range(GENES)).map(|_| gene(random)).collect();
    let sequences = (0..SEQUENCES).map(|_| sequence()).collect();
    Suite { id: random.random(), sequences }
}

/// Parents are drawn evenly. Absent if there are none.
pub(super) fn child(parents: &[&Suite], random: &mut Random) -> Option<Suite> {
    let mut pair = parents.sample(random, 2);
    let mut sequences = pair.next()?.sequences.clone();
    match pair.next().filter(|_| random.random_bool(CROSSOVER)) {
        Some(mate) => {
            for (own, theirs) in sequences.iter_mut().zip(&mate.sequences) {
                if random.random() {
                    own.clone_from(theirs);
                }
            }
        }
        None => mutate(&mut sequences, random),
    }
    Some(Suite { id: random.random(), sequences })
}

fn mutate(sequences: &mut [Vec<Gene>], random: &mut Random) {
    stir(sequences, random);
    for pair in sequences.chunks_exact_mut(2) {
        let [first, second] = pair else { continue };
        let shorter = first.len().min(second.len());
        if shorter > 2 && random.random_bool(MUTATION) {
            let cut = random.random_range(1..shorter);
            first[..cut].swap_with_slice(&mut second[..cut]);
        }
    }
    for sequence in sequences.iter_mut().filter(|sequence| sequence.len() > 2) {
        if random.random_bool(MUTATION) {
            stir(sequence, random);
        }
    }
}

/// Each item changes places with another, at even odds.
fn stir<T>(items: &mut [T], random: &mut Random) {
    for index in 0..items.len() {
        if random.random() {
            items.swap(index, random.random_range(0..items.len()));
        }
    }
}

#[cfg(test)]
mod tests {
    use tapswarm_core::seeded;

    use super::*;

    #[test]
    fn a_child_either_mixes_whole_sequences_or_rearranges_one_parents_genes() {
        let (motif_set, mut random) = (MotifSet { motifs: Vec::new(), rate: 0.0 }, seeded(1));
        let parents = [(); 2].map(|()| random_suite(&motif_set, &mut random));
        let seeds = |suite: &Suite| {
            let mut seeds: Vec<_> = suite.sequences.iter().flatten().map(|it| it.seed).collect();
            seeds.sort_unstable();
            seeds
        };
        let mut crossed = 0;
        for _ in 0..1000 {
            let child = child(&[&parents[0], &parents[1]], &mut random).unwrap();
            let is_inherited =
                |slot: usize| parents.iter().any(|it| it.sequences[slot] == child.sequences[slot]);
            let is_crossed = (0..SEQUENCES).all(is_inherited);
            assert!(is_crossed || parents.iter().any(|parent| seeds(parent) == seeds(&child)));
            crossed += u32::from(is_crossed);
        }
        assert!((650..760).contains(&crossed), "{crossed}");
    }
}
