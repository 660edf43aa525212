//! Boxes, rings and small letters on a picture. Whatever falls outside it is cut off.

use font8x8::legacy::BASIC_LEGACY;
use image::{Rgb, RgbImage};
use tapswarm_core::{Point, Rect};

pub const GLYPH: i32 = 8;

pub type Colour = [u8; 3];

pub struct Canvas(pub RgbImage);

impl Canvas {
    pub fn new(width: i32, height: i32, colour: Colour) -> Self {
        Self(RgbImage::from_pixel(width.unsigned_abs(), height.unsigned_abs(), Rgb(colour)))
    }

    pub fn rect(&self) -> Rect {
        Rect::new(0, 0, self.0.width().cast_signed(), self.0.height().cast_signed())
    }

    pub fn fill(&mut self, area: Rect, colour: Colour, opacity: f32) {
        let area = area.intersect(self.rect());
        for y in area.top..area.bottom {
            for x in area.left..area.right {
                let pixel = self.0.get_pixel_mut(x.cast_unsigned(), y.cast_unsigned());
                for (old, new) in pixel.0.iter_mut().zip(colour) {
                    *old = (f32::from(*old) * (1.0 - opacity) + f32::from(new) * opacity) as u8;
                }
            }
        }
    }

    pub fn outline(&mut self, Rect { left, top, right, bottom }: Rect, colour: Colour, width: i32) {
        for side in [
            Rect::new(left, top, right, top + width),
            Rect::new(left, bottom - width, right, bottom),
            Rect::new(left, top, left + width, bottom),
            Rect::new(right - width, top, right, bottom),
        ] {
            self.fill(side, colour, 1.0);
        }
    }

    pub fn dot(&mut self, at: Point, radius: i32, colour: Colour) {
        self.fill(
            Rect::new(at.x - radius, at.y - radius, at.x + radius, at.y + radius),
            colour,
            1.0,
        );
    }

    pub fn ring(&mut self, centre: Point, [across, down]: [f32; 2], colour: Colour) {
        let dots = (8.0 * across.max(down)).clamp(16.0, 8000.0) as u16;
        for dot in 0..dots {
            let (sin, cos) = (std::f32::consts::TAU * f32::from(dot) / f32::from(dots)).sin_cos();
            let offset = |length: f32| i32::from(length.round() as i16);
            let at = Point::new(centre.x + offset(across * cos), centre.y + offset(down * sin));
            self.dot(at, 1, colour);
        }
    }

    /// The font has ASCII only, and any other letter is a question mark.
    pub fn text(&mut self, at: Point, text: &str, colour: Colour) {
        for (left, letter) in (at.x..).step_by(GLYPH as usize).zip(text.chars()) {
            let glyph =
                BASIC_LEGACY.get(letter as usize).unwrap_or(&BASIC_LEGACY[usize::from(b'?')]);
            for (y, row) in (at.y..).zip(glyph) {
                for x in (0..GLYPH).filter(|bit| row >> bit & 1 == 1).map(|bit| left + bit) {
                    self.fill(Rect::new(x, y, x + 1, y + 1), colour, 1.0);
                }
            }
        }
    }

    /// White text on a patch of colour, moved as far as it takes to be whole.
    pub fn tag(&mut self, at: Point, text: &str, colour: Colour) {
        let (width, height) = (GLYPH * text.len() as i32 + 4, GLYPH + 4);
        let left = at.x.min(self.rect().right - width).max(0);
        let top = at.y.min(self.rect().bottom - height).max(0);
        self.fill(Rect::new(left, top, left + width, top + height), colour, 1.0);
        self.text(Point::new(left + 2, top + 2), text, [255; 3]);
    }

    pub fn paste(&mut self, other: &Self, at: Point) {
        image::imageops::replace(&mut self.0, &other.0, at.x.into(), at.y.into());
    }
}
