//! The paper's grey map (section III-A): the more elements cover a place, the brighter it is.

use tapswarm_core::{Layout, Point, Rect, Size};

use super::fractions;

/// Three poolings leave 10 × 18 cells, the paper's 180 values.
pub const MAP_WIDTH: usize = 80;
pub const MAP_HEIGHT: usize = 144;
pub const MAP_CELLS: usize = MAP_WIDTH * MAP_HEIGHT;
/// Several times what the busiest real screens have.
pub const MAX_BLOCKS: usize = 1024;

/// A layout as rectangles of map cells: `[left, top, right, bottom]`, sorted. Texts are left out,
/// so screens that differ only by them have one sketch, and share its cached features.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sketch(Vec<[u8; 4]>);

impl Sketch {
    pub fn of(layout: &Layout) -> Self {
        Self::from_blocks(layout.widgets.iter().map(|widget| block(widget.bounds, layout.size)))
    }

    /// Leaves out blocks that are empty or off the map, and those beyond [`MAX_BLOCKS`].
    pub fn from_blocks(blocks: impl IntoIterator<Item = [u8; 4]>) -> Self {
        let is_on_map = |&[left, top, right, bottom]: &[u8; 4]| {
            left < right && top < bottom && right <= MAP_WIDTH as u8 && bottom <= MAP_HEIGHT as u8
        };
        let mut blocks: Vec<_> = blocks.into_iter().filter(is_on_map).take(MAX_BLOCKS).collect();
        blocks.sort_unstable();
        Self(blocks)
    }

    pub fn blocks(&self) -> &[[u8; 4]] {
        &self.0
    }

    /// Row by row, from 0 where nothing lies to 1 where most does.
    pub fn draw(&self) -> Vec<f32> {
        let mut map = vec![0.0_f32; MAP_CELLS];
        for &[left, top, right, bottom] in &self.0 {
            for row in map.chunks_exact_mut(MAP_WIDTH).take(bottom.into()).skip(top.into()) {
                row[left.into()..right.into()].iter_mut().for_each(|cell| *cell += 1.0);
            }
        }
        let brightest = map.iter().copied().fold(1.0, f32::max);
        map.iter_mut().for_each(|cell| *cell /= brightest);
        map
    }
}

pub(super) fn block(bounds: Rect, screen: Size) -> [u8; 4] {
    let corner = |x, y| {
        let [across, down] = fractions(Point::new(x, y), screen);
        [across * MAP_WIDTH as f32, down * MAP_HEIGHT as f32].map(|cell| cell.round() as u8)
    };
    let [left, top] = corner(bounds.left, bounds.top);
    let [right, bottom] = corner(bounds.right, bounds.bottom);
    [left, top, right, bottom]
}
