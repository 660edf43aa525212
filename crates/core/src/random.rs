//! The one source of randomness: every draw descends from the campaign's seed.

use rand::SeedableRng;

use crate::Hasher;

/// A generator whose output is the same on every platform.
pub type Random = rand_pcg::Pcg64Mcg;

pub fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// A seed for one user of randomness, so that its draws do not shift anyone else's.
pub fn derive_seed(seed: u64, purpose: &str, index: u64) -> u64 {
    Hasher::new("seed").number(seed).text(purpose).number(index).finish()
}
