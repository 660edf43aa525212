//! Delta debugging (Zeller and Hildebrandt's ddmin, by complements), one question at a time.

/// Tries leaving out all of the items, then each half, each quarter and so on, earliest first.
pub(crate) struct Shrinker<T> {
    kept: Vec<T>,
    chunk: usize,
    position: usize,
}

impl<T: Clone> Shrinker<T> {
    pub(crate) fn new(kept: Vec<T>) -> Self {
        Self { chunk: kept.len(), kept, position: 0 }
    }

    /// The items to try next; nothing once no single one can be left out.
    pub(crate) fn candidate(&mut self) -> Option<Vec<T>> {
        if self.position >= self.kept.len() {
            if self.chunk <= 1 || self.kept.is_empty() {
                return None;
            }
            (self.chunk, self.position) = (self.chunk.min(self.kept.len()).div_ceil(2), 0);
        }
        Some([&self.kept[..self.position], &self.kept[self.end()..]].concat())
    }

    /// Tells whether the last candidate still fails.
    pub(crate) fn learn(&mut self, suffices: bool) {
        if suffices {
            self.kept.drain(self.position..self.end());
        } else {
            self.position = self.end();
        }
    }

    fn end(&self) -> usize {
        (self.position + self.chunk).min(self.kept.len())
    }
}
