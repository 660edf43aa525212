//! Finds one motif after another: Algorithm 1, lines 5 and 17 to 19.

use tapswarm_core::{Event, Random};

use crate::Found;
use crate::corpus::{Corpus, Letter, PSEUDOCOUNT};
use crate::search::{Individual, Search};

/// A place in a sequence is kept in a byte.
const MAX_SEQUENCE_EVENTS: usize = 255;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub motifs: usize,
    /// At least 1, and at most `max_length`.
    pub min_length: usize,
    pub max_length: usize,
    /// The fewest sequences that a motif must be in.
    pub min_support: usize,
    /// At least 1.
    pub population: usize,
    pub generations: usize,
}

impl Default for Settings {
    /// The paper learns three motifs, and gives none of the other numbers.
    fn default() -> Self {
        Self {
            motifs: 3,
            min_length: 2,
            max_length: 8,
            min_support: 5,
            population: 32,
            generations: 60,
        }
    }
}

/// Gives fewer motifs than asked for when the sequences hold no more. `progress` is called after
/// each generation.
pub fn mine(
    sequences: &[Vec<Event>],
    settings: &Settings,
    random: &mut Random,
    progress: &mut dyn FnMut(),
) -> Vec<Found> {
    let (mut corpus, mut found) = (Corpus::new(sequences), Vec::new());
    corpus.sequences.iter_mut().for_each(|sequence| sequence.truncate(MAX_SEQUENCE_EVENTS));
    while found.len() < settings.motifs {
        corpus.sequences.retain(|sequence| sequence.len() >= settings.min_length);
        let Some(best) = (Search { corpus: &corpus, settings, random }).run(progress) else {
            break;
        };
        let profile = best.profile(&corpus);
        let consensus = profile.consensus();
        let events: Vec<_> =
            consensus.iter().map(|&letter| corpus.events[usize::from(letter)]).collect();
        let Ok(events) = events.try_into() else { break };
        let rounded = |bits: f64| (bits * 100.0).round() / 100.0;
        found.push(Found {
            events,
            score: rounded(best.score),
            information: rounded(profile.information(PSEUDOCOUNT)),
            support: profile.support,
        });
        corpus.sequences = without(&corpus.sequences, &best, &consensus);
    }
    found
}

/// Cuts out the instances, and any further copy of the motif, which would only be found again.
fn without(sequences: &[Vec<Letter>], motif: &Individual, copy: &[Letter]) -> Vec<Vec<Letter>> {
    let mut pieces = Vec::new();
    for (sequence, place) in sequences.iter().zip(&motif.places) {
        let (mut start, mut at) = (0, 0);
        while at < sequence.len() {
            if place.map(usize::from) == Some(at) || sequence[at..].starts_with(copy) {
                pieces.push(sequence[start..at].to_vec());
                at += motif.width;
                start = at;
            } else {
                at += 1;
            }
        }
        pieces.push(sequence[start..].to_vec());
    }
    pieces
}
