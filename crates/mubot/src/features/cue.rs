//! What the widget scorer sees of one place that could be touched.

use tapswarm_core::{Hasher, Layout, Point, Rect};

use super::fractions;

pub const CUE_NUMBERS: usize = 40;
pub const CUE_WORDS: usize = 24;
/// Words are hashed into `1..VOCABULARY`, so no text leaves the host.
pub const VOCABULARY: u16 = 16384;

#[derive(Clone, Debug, PartialEq)]
pub struct Cue {
    pub numbers: [f32; CUE_NUMBERS],
    /// Padded with 0.
    pub words: [u16; CUE_WORDS],
}

impl Cue {
    /// One for each target, in order.
    pub fn all(layout: &Layout, targets: &[Rect]) -> Vec<Self> {
        let cue = |&target: &Rect| {
            let [left, top] = fractions(Point::new(target.left, target.top), layout.size);
            let [right, bottom] = fractions(Point::new(target.right, target.bottom), layout.size);
            let inside =
                layout.widgets.iter().filter(|it| it.bounds.intersect(target) == it.bounds);
            let texts = inside.flat_map(|it| [&it.id, &it.text, &it.description]);
            let found = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
            let mut words = [0; CUE_WORDS];
            for (slot, word) in words.iter_mut().zip(found.filter(|word| !word.is_empty())) {
                let hash = Hasher::new("word").text(&word.to_lowercase()).finish();
                *slot = 1 + (hash % u64::from(VOCABULARY - 1)) as u16;
            }
            let mut numbers = [0.0; CUE_NUMBERS];
            numbers[..4].copy_from_slice(&[left, top, right, bottom]);
            Self { numbers, words }
        };
        targets.iter().map(cue).collect()
    }
}
