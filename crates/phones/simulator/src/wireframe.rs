//! Draws a dump as boxes and labels.

use font8x8::legacy::{BASIC_LEGACY, LATIN_LEGACY};
use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use tapswarm_core::{Flags, Node, Rect, Screen, Size, WindowKind};

/// At this width a glyph's dot is one pixel.
pub const SMALL_WIDTH: i32 = 360;
const GLYPH: i32 = 8;
const LINE: i32 = 10;
const MARGIN: i32 = 4;
const UNKNOWN_GLYPH: [u8; 8] = [0, 0x3e, 0x22, 0x22, 0x22, 0x22, 0x3e, 0];

/// An index into [`PALETTE`].
#[derive(Clone, Copy)]
enum Ink {
    Backdrop,
    Paper,
    Faint,
    Text,
    Control,
    ControlEdge,
    Field,
    FieldEdge,
}

const PALETTE: [[u8; 3]; 8] = [
    [0x5f, 0x66, 0x73],
    [0xff, 0xff, 0xff],
    [0xd5, 0xd9, 0xe0],
    [0x1b, 0x1f, 0x27],
    [0xe6, 0xef, 0xfd],
    [0x3f, 0x74, 0xd1],
    [0xff, 0xf6, 0xdc],
    [0xc2, 0x8a, 0x12],
];

pub struct Wireframe {
    size: Size,
    display: Size,
    /// The side of a glyph's dot, and the width of a line.
    dot: i32,
    pixels: Vec<u8>,
}

impl Wireframe {
    /// Draws the dumps one over the other, on a picture `width` pixels wide.
    pub fn draw(dumps: &[impl AsRef<str>], display: Size, width: i32) -> Self {
        let size = Size { width, height: (display.height * width / display.width).max(1) };
        let pixels = vec![Ink::Backdrop as u8; (size.width * size.height) as usize];
        let mut picture = Self { size, display, dot: (width / SMALL_WIDTH).max(1), pixels };
        for screen in dumps.iter().filter_map(|dump| Screen::parse(dump.as_ref()).ok()) {
            for window in screen.content_windows().chain(screen.covers()) {
                let is_content = window.kind == WindowKind::Content;
                let ground = if is_content { Ink::Paper } else { Ink::Faint };
                picture.fill(picture.scaled(window.bounds), ground);
                let nodes = || screen.nodes()[window.nodes.clone()].iter();
                nodes().filter(|node| node.is_visible()).for_each(|node| picture.frame(node));
                nodes().filter(|node| node.is_visible()).for_each(|node| picture.label(node));
            }
        }
        picture
    }

    pub fn png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder =
            png::Encoder::new(&mut bytes, self.size.width as u32, self.size.height as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(PALETTE.as_flattened());
        encoder.set_deflate_compression(png::DeflateCompression::Level(3));
        encoder.set_filter(png::Filter::NoFilter);
        (encoder.write_header().and_then(|mut writer| writer.write_image_data(&self.pixels)))
            .expect("the pixels match the size, and memory takes every write");
        bytes
    }

    /// In shades of grey, which is three times as quick.
    pub fn jpeg(&self, quality: u8) -> Vec<u8> {
        let greys: Vec<u8> = self.pixels.iter().map(|&ink| PALETTE[usize::from(ink)][1]).collect();
        let (mut bytes, Size { width, height }) = (Vec::new(), self.size);
        JpegEncoder::new_with_quality(&mut bytes, quality)
            .encode(&greys, width as u32, height as u32, ExtendedColorType::L8)
            .expect("the pixels match the size, and memory takes every write");
        bytes
    }

    /// As `screencap` writes it: the size, the numbers for RGBA and for sRGB, then the pixels.
    pub fn raw(&self, names_colour_space: bool) -> Vec<u8> {
        let header = [self.size.width, self.size.height, 1].into_iter();
        let header = header.chain(names_colour_space.then_some(1)).flat_map(i32::to_le_bytes);
        let colours = PALETTE.map(|[red, green, blue]| [red, green, blue, 0xff]);
        header.chain(self.pixels.iter().flat_map(|&ink| colours[usize::from(ink)])).collect()
    }

    fn scaled(&self, bounds: Rect) -> Rect {
        let visible: [i32; 4] = bounds.intersect(self.display.rect()).into();
        let scale = |at| i64::from(at) * i64::from(self.size.width) / i64::from(self.display.width);
        visible.map(|at| scale(at).clamp(0, 1 << 24) as i32).into()
    }

    fn fill(&mut self, area: Rect, ink: Ink) {
        let area = area.intersect(self.size.rect());
        if area.is_empty() {
            return;
        }
        for row in area.top..area.bottom {
            let start = (row * self.size.width + area.left) as usize;
            self.pixels[start..start + area.width() as usize].fill(ink as u8);
        }
    }

    fn frame(&mut self, node: &Node<'_>) {
        let area = self.scaled(node.bounds);
        let (edge, inside) = if node.flags.contains(Flags::EDITABLE) {
            (Ink::FieldEdge, Some(Ink::Field))
        } else if node.flags.intersects(Flags::INTERACTIVE.difference(Flags::SCROLLABLE)) {
            (Ink::ControlEdge, Some(Ink::Control))
        } else if node.flags.contains(Flags::SCROLLABLE) || node.is_leaf() && !node.has_label() {
            (Ink::Faint, None)
        } else {
            return;
        };
        if let Some(inside) = inside {
            self.fill(area, inside);
        }
        for side in [
            Rect { bottom: area.top + self.dot, ..area },
            Rect { top: area.bottom - self.dot, ..area },
            Rect { right: area.left + self.dot, ..area },
            Rect { left: area.right - self.dot, ..area },
        ] {
            self.fill(side, edge);
        }
    }

    /// Centred from top to bottom, wrapped, and cut where the node ends.
    fn label(&mut self, node: &Node<'_>) {
        let texts = [node.public_text(), node.description(), node.hint()];
        let Some(text) = texts.iter().find(|text| !text.trim().is_empty()) else { return };
        let area = self.scaled(node.bounds);
        let (glyph, line) = (GLYPH * self.dot, LINE * self.dot);
        let columns = (area.width() / glyph).max(1) as usize;
        let rows = (area.height() / line).max(1) as usize;
        let letters: Vec<_> = text.trim().chars().take(columns * rows).collect();
        let slack = area.width() - letters.len().min(columns) as i32 * glyph;
        let left = area.left + (slack / 2).min(MARGIN * self.dot);
        let height = letters.len().div_ceil(columns) as i32 * line;
        let top = area.top + (area.height() - height) / 2 + self.dot;
        for (index, &letter) in letters.iter().enumerate() {
            let (column, row) = ((index % columns) as i32, (index / columns) as i32);
            self.letter(letter, left + column * glyph, top + row * line);
        }
    }

    fn letter(&mut self, letter: char, left: i32, top: i32) {
        let rows = match letter as usize {
            ascii @ ..0x80 => BASIC_LEGACY[ascii],
            latin @ 0xa0..0x100 => LATIN_LEGACY[latin - 0xa0],
            _ => UNKNOWN_GLYPH,
        };
        for (bits, row) in rows.into_iter().zip(0..) {
            for column in (0..GLYPH).filter(|column| bits >> column & 1 == 1) {
                let (x, y) = (left + column * self.dot, top + row * self.dot);
                self.fill(Rect::new(x, y, x + self.dot, y + self.dot), Ink::Text);
            }
        }
    }
}
