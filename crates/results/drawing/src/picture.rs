//! The grey map with the mixture's kernels, beside the widgets with their probabilities.

use std::cmp::Reverse;
use std::io::Cursor;

use image::{ImageFormat, ImageResult};
use tapswarm_core::{Point, Rect, Screen, Size};
use tapswarm_mubot::features::{MAP_HEIGHT, MAP_WIDTH, Sketch};

use super::canvas::{Canvas, Colour, GLYPH};
use super::forecast::Forecast;

const LONG_SIDE: i32 = 864;
/// Room for the lines under a panel, however narrow the screen is.
const MIN_COLUMN: i32 = 400;
const MARGIN: i32 = 16;
const LINE: i32 = 14;
/// How many kernels and widgets are numbered and listed.
const LISTED: usize = 8;

const PAPER: Colour = [246, 247, 249];
const INK: Colour = [22, 27, 38];
const FAINT: Colour = [170, 178, 192];
const KERNEL: Colour = [214, 96, 0];
const WIDGET: Colour = [53, 87, 224];

pub fn png(screen: &Screen<'_>, forecast: &Forecast) -> ImageResult<Vec<u8>> {
    let panel = panel_size(screen.size());
    let kernels = forecast.kernels.iter().map(|kernel| (kernel.weight, kernel.kind.to_string()));
    let widgets = forecast.widgets.iter().map(|(it, share)| (*share, screen.describe(it.node)));
    let columns: [(_, _, Vec<_>); 2] = [
        ("Grey map; kernels ringed at one deviation", grey_map(forecast, panel), kernels.collect()),
        ("Widgets, by the chance of a touch", wireframe(forecast, panel), widgets.collect()),
    ];

    let (column, panel_top) = (panel.width.max(MIN_COLUMN), MARGIN + 3 * LINE);
    let list_top = panel_top + panel.height + LINE;
    let height = list_top + LINE * LISTED as i32 + MARGIN;
    let mut page = Canvas::new(2 * column + 3 * MARGIN, height, PAPER);
    page.text(Point::new(MARGIN, MARGIN), &forecast.title(), INK);
    for (left, (heading, drawing, list)) in [MARGIN, 2 * MARGIN + column].into_iter().zip(columns) {
        page.text(Point::new(left, panel_top - LINE), heading, INK);
        page.paste(&drawing, Point::new(left, panel_top));
        for (rank, (share, name)) in (1..).zip(list).take(LISTED) {
            let line = format!("{rank} {:>5.1}%  {name}", 100.0 * share);
            page.text(Point::new(left, list_top + (rank - 1) * LINE), &fit(&line, column), INK);
        }
    }
    let mut bytes = Cursor::new(Vec::new());
    page.0.write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}

fn panel_size(screen: Size) -> Size {
    let longest = screen.width.max(screen.height);
    let side = |length| scaled(length, longest, LONG_SIDE).max(1);
    Size { width: side(screen.width), height: side(screen.height) }
}

fn grey_map(forecast: &Forecast, panel: Size) -> Canvas {
    let mut canvas = Canvas::new(panel.width, panel.height, [0; 3]);
    let map = Size { width: MAP_WIDTH as i32, height: MAP_HEIGHT as i32 };
    for (index, brightness) in (0..).zip(Sketch::of(&forecast.layout).draw()) {
        let (x, y) = (index % map.width, index / map.width);
        canvas.fill(project(Rect::new(x, y, x + 1, y + 1), map, panel), [255; 3], brightness);
    }
    let centre = |[x, y]: [f32; 2]| {
        panel.rect().at(f64::from(x).clamp(0.0, 1.0), f64::from(y).clamp(0.0, 1.0))
    };
    let listed = || forecast.kernels.iter().take(LISTED);
    for kernel in listed() {
        let [across, down] = kernel.deviation;
        let radii = [across * panel.width as f32, down * panel.height as f32];
        canvas.ring(centre(kernel.centre), radii, KERNEL);
    }
    for (index, kernel) in listed().enumerate().rev() {
        let Point { x, y } = centre(kernel.centre);
        canvas.tag(Point::new(x - 6, y - 6), &(index + 1).to_string(), KERNEL);
    }
    canvas
}

fn wireframe(forecast: &Forecast, panel: Size) -> Canvas {
    let mut canvas = Canvas::new(panel.width, panel.height, [255; 3]);
    let place = |bounds| project(bounds, forecast.layout.size, panel);
    let highest = forecast.widgets.first().map_or(1.0, |&(_, share)| share);
    // Inner widgets replace the shade of outer ones, since shades that add up would mislead.
    let mut outer_first = forecast.widgets.clone();
    outer_first.sort_by_key(|(target, _)| Reverse(target.bounds.area()));
    for (target, share) in outer_first {
        canvas.fill(place(target.bounds), [255; 3], 1.0);
        canvas.fill(place(target.bounds), WIDGET, 0.4 * share / highest);
    }
    for widget in &forecast.layout.widgets {
        let area = place(widget.bounds);
        canvas.outline(area, FAINT, 1);
        let at = Point::new(area.left + 3, area.center().y - GLYPH / 2);
        canvas.text(at, &fit(&widget.text, area.width() - 3), INK);
    }
    canvas.outline(panel.rect(), FAINT, 1);
    let likeliest = || forecast.widgets.iter().take(LISTED).map(|(it, _)| place(it.bounds));
    likeliest().for_each(|area| canvas.outline(area, WIDGET, 2));
    let mut tags: Vec<Point> = Vec::new();
    for (rank, area) in (1..).zip(likeliest()) {
        let mut at = Point::new(area.left, area.top);
        while tags.iter().any(|tag| (tag.x - at.x).abs() < LINE && (tag.y - at.y).abs() < LINE) {
            at.x += LINE;
        }
        canvas.tag(at, &format!("{rank}"), WIDGET);
        tags.push(at);
    }
    canvas
}

fn project(bounds: Rect, from: Size, to: Size) -> Rect {
    let (x, y) = (|x| scaled(x, from.width, to.width), |y| scaled(y, from.height, to.height));
    Rect::new(x(bounds.left), y(bounds.top), x(bounds.right), y(bounds.bottom))
}

fn scaled(place: i32, from: i32, to: i32) -> i32 {
    (i64::from(place) * i64::from(to) / i64::from(from.max(1))).clamp(0, to.into()) as i32
}

fn fit(text: &str, width: i32) -> String {
    let spaced = text.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
    spaced.take((width / GLYPH).max(0) as usize).collect()
}
