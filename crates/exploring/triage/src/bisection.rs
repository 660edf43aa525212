//! Picks the builds to replay a crash on, and names the first that has it.

/// Up to so many are all tried, since a crash that has come and gone would mislead halving.
const FEW: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildVerdict {
    Has,
    Lacks,
    /// The replay could not tell.
    Skipped,
}

/// The builds are numbered from the oldest.
pub struct Bisection {
    verdicts: Vec<Option<BuildVerdict>>,
    /// Those that were found to lack the crash twice.
    confirmed: Vec<bool>,
    tries_all: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Onset {
    pub first: usize,
    /// The last build before it that lacks the crash. Any builds between the two were skipped.
    pub last_without: Option<usize>,
}

impl Bisection {
    pub fn new(builds: usize, tries_all: bool) -> Self {
        Self {
            verdicts: vec![None; builds],
            confirmed: vec![false; builds],
            tries_all: tries_all || builds <= FEW,
        }
    }

    pub fn verdicts(&self) -> &[Option<BuildVerdict>] {
        &self.verdicts
    }

    /// Nothing once the answer stands.
    pub fn next_build(&self) -> Option<usize> {
        let untried =
            |range: std::ops::Range<usize>| range.filter(|&at| self.verdicts[at].is_none());
        let (all, onsets) = (0..self.verdicts.len(), self.onsets());
        let next = match onsets.first() {
            _ if self.tries_all => untried(all).next(),
            // Only a build with the crash says which half to look in.
            None => untried(all).next_back(),
            Some(&Onset { first, last_without }) => {
                let start = last_without.map_or(0, |last| last + 1);
                untried(start..first).min_by_key(|at| at.abs_diff((start + first) / 2))
            }
        };
        // The answer rests on these, and a flaky crash may only have hidden.
        let mut edges = onsets.iter().filter_map(|onset| onset.last_without);
        next.or_else(|| edges.find(|&build| !self.confirmed[build]))
    }

    pub fn record(&mut self, build: usize, verdict: BuildVerdict) {
        self.confirmed[build] = self.verdicts[build].is_some();
        self.verdicts[build] = Some(verdict);
    }

    /// The crash has proved to be rarer than was thought, so those that seemed to lack it are tried again.
    pub fn doubt(&mut self) {
        for verdict in &mut self.verdicts {
            verdict.take_if(|verdict| *verdict == BuildVerdict::Lacks);
        }
    }

    /// Each build in which the crash is known to have come, or to have come back.
    pub fn onsets(&self) -> Vec<Onset> {
        let (mut onsets, mut last_without) = (Vec::new(), None);
        for (build, verdict) in self.verdicts.iter().enumerate() {
            match verdict {
                Some(BuildVerdict::Lacks) => last_without = Some(build),
                Some(BuildVerdict::Has) if onsets.is_empty() || last_without.is_some() => {
                    onsets.push(Onset { first: build, last_without: last_without.take() });
                }
                _ => {}
            }
        }
        onsets
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `+` has the crash, `-` lacks it, `?` loses the replay, and `~` has it but hides it once.
    fn bisect(builds: &str) -> (Vec<(usize, Option<usize>)>, usize) {
        let (mut builds, mut tries) = (builds.as_bytes().to_vec(), 0);
        let mut bisection = Bisection::new(builds.len(), false);
        while let Some(build) = bisection.next_build() {
            let verdict = match builds[build] {
                b'+' => BuildVerdict::Has,
                b'?' => BuildVerdict::Skipped,
                _ => BuildVerdict::Lacks,
            };
            builds[build] = if builds[build] == b'~' { b'+' } else { builds[build] };
            bisection.record(build, verdict);
            tries += 1;
        }
        (bisection.onsets().iter().map(|onset| (onset.first, onset.last_without)).collect(), tries)
    }

    #[test]
    fn a_few_builds_are_all_tried() {
        assert_eq!(bisect("-++--++").0, [(1, Some(0)), (5, Some(4))]);
        assert_eq!(bisect("+?+").0, [(0, None)]);
        assert_eq!(bisect("-??+").0, [(3, Some(0))]);
        assert_eq!(bisect("-~~+").0, [(1, Some(0))]);
        assert_eq!(bisect("-?-"), (vec![], 3));
    }

    #[test]
    fn many_builds_are_halved() {
        for first in 1..100 {
            let (onsets, tries) = bisect(&("-".repeat(first) + &"+".repeat(100 - first)));
            assert!(
                onsets == [(first, Some(first - 1))] && tries <= 9,
                "{first}: {onsets:?}, {tries}"
            );
        }
        assert_eq!(bisect("----???-??~~~+++++++").0, [(10, Some(7))]);
        assert_eq!(bisect("-----+++++----------").0, [(5, Some(4))]);
    }
}
