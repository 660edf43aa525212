//! Paints over the secrets in a screenshot.

use std::io::Cursor;

use image::{ImageResult, Rgb};
use tapswarm_core::{Flags, Node, Rect, Screen, Size, WindowKind};
use tapswarm_phone::{ImageFormat, Screenshot};

/// `screen` has placeholders where the secrets are.
pub(super) fn masked(screenshot: Screenshot, screen: &Screen<'_>, display: Size) -> Screenshot {
    let has_secret = |node: &&Node<'_>| {
        let labels = [node.text(), node.description(), node.hint()];
        node.flags.contains(Flags::PASSWORD) || labels.iter().any(|label| label.contains("${"))
    };
    // A keyboard suggests what was typed, and its dump need not say so.
    let keyboards = screen
        .covers()
        .filter(|cover| cover.kind == WindowKind::Keyboard)
        .map(|cover| cover.bounds);
    let areas: Vec<_> =
        screen.nodes().iter().filter(has_secret).map(|node| node.bounds).chain(keyboards).collect();
    let encode = move || paint(&screenshot.into_bytes(), &areas, display).unwrap_or_default();
    Screenshot::deferred(ImageFormat::Png, encode)
}

fn paint(picture: &[u8], areas: &[Rect], display: Size) -> ImageResult<Vec<u8>> {
    let mut image = image::load_from_memory(picture)?.into_rgb8();
    // By the short sides, which hold in any rotation, and whether or not bars are counted.
    let scale =
        f64::from(image.width().min(image.height())) / f64::from(display.width.min(display.height));
    let (width, height) = image.dimensions();
    let span = |start: i32, end: i32, most: u32| {
        (f64::from(start) * scale) as u32..((f64::from(end) * scale).ceil() as u32).min(most)
    };
    for area in areas {
        for y in span(area.top, area.bottom, height) {
            span(area.left, area.right, width).for_each(|x| image.put_pixel(x, y, Rgb([64; 3])));
        }
    }
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, image::ImageFormat::Png)?;
    Ok(png.into_inner())
}
