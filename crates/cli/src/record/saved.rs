//! Reads a saved `getevent` recording, and `tapswarm inspect touches`.

use std::path::{Path, PathBuf};

use serde_json::json;
use tapswarm_config::text_file;
use tapswarm_core::{Point, Size};
use tapswarm_touch::{Axes, Gesture, Recording, Shape, turned};

use crate::exit::{Failure, OrFailure};
use crate::terminal;

/// About a day of touching.
const MAX_RECORDING_MIB: usize = 1024;
pub(super) const NO_AXES: &str = "the recording lacks the touch screen's ranges; give the output of `adb shell getevent \
     -p` with --axes, or the largest values with --axis-max";

/// How a touch screen's units become pixels.
#[derive(clap::Args)]
pub struct Panel {
    /// The display's size in pixels in its natural orientation, from `adb shell wm size`
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(super) size: Option<Size>,
    /// The output of `adb shell getevent -p`, which gives the touch screen's coordinate ranges
    #[arg(long, value_name = "FILE")]
    axes: Option<PathBuf>,
    /// The touch screen's largest X and Y values, as an alternative to --axes
    #[arg(long, value_name = "XxY", value_parser = size, conflicts_with = "axes")]
    axis_max: Option<Size>,
    /// Android's rotation while recording, in quarter turns
    #[arg(long, value_name = "N", default_value_t, requires = "size", value_parser = clap::value_parser!(u8).range(..4))]
    pub(super) rotation: u8,
}

fn size(text: &str) -> Result<Size, &'static str> {
    let length = |text: &str| text.trim().parse().ok().filter(|&pixels| pixels > 0);
    let parts = text.split_once(['x', 'X', '×', ',']).and_then(|(x, y)| length(x).zip(length(y)));
    parts
        .map(|(width, height)| Size { width, height })
        .ok_or("expected two numbers such as 1080x2400")
}

impl Panel {
    pub(super) fn read(&self, file: &Path) -> Result<Recording, Failure> {
        let axes = self.axes.as_deref().map(|path| text_file::read(path, 16)).transpose()?;
        let mut recording =
            Recording::read(&axes.unwrap_or_default(), &text_file::read(file, MAX_RECORDING_MIB)?)
                .or_bad_file(file)?;
        if let Some(Size { width, height }) = self.axis_max {
            let axes = Some(Axes { x: 0..=width, y: 0..=height });
            recording.gestures.iter_mut().for_each(|gesture| gesture.axes.clone_from(&axes));
        }
        Ok(recording)
    }

    pub(super) fn shape(&self, gesture: &Gesture) -> Shape {
        let in_pixels = |size| gesture.on(size).map(|at| turned(at, size, self.rotation));
        self.size.map_or(gesture.shape, in_pixels)
    }
}

pub fn inspect(file: &Path, panel: &Panel, as_json: bool) -> Result<(), Failure> {
    let recording = panel.read(file)?;
    let mut notes = recording.notes.clone();
    notes.extend(recording.lacks_axes().then_some(NO_AXES));
    let is_in_pixels = panel.size.is_some() && !recording.lacks_axes();
    let start = recording.gestures[0].times.unwrap_or_default().0;
    let rows = recording.gestures.iter().map(|gesture| {
        let since =
            |time: std::time::Duration, earlier| time.saturating_sub(earlier).as_millis() as u64;
        let times = gesture.times.map(|(began, ended)| (since(began, start), since(ended, began)));
        (times, if is_in_pixels { panel.shape(gesture) } else { gesture.shape })
    });
    if as_json {
        let row = |(times, shape): (Option<(u64, u64)>, Shape)| {
            let mut row = json!(shape);
            (row["at_ms"], row["duration_ms"]) =
                (json!(times.map(|times| times.0)), json!(times.map(|times| times.1)));
            row
        };
        let (gestures, units) =
            (Vec::from_iter(rows.map(row)), if is_in_pixels { "pixels" } else { "panel" });
        return terminal::print_json(
            &json!({"gestures": gestures, "units": units, "notes": notes}),
        );
    }
    for (times, shape) in rows {
        let point = |Point { x, y }| format!("({x}, {y})");
        let place = match shape {
            Shape::Swipe { from, to } => format!("{} to {}", point(from), point(to)),
            Shape::Key { code } => format!("code {code}"),
            _ => shape.action().landing().map(point).unwrap_or_default(),
        };
        let when = times.map(|(at, held)| format!("{:>9.3} s {held:>6} ms  ", at as f64 / 1000.0));
        terminal::print(format_args!(
            "{}{:<12} {place}",
            when.unwrap_or_default(),
            shape.action().kind()
        ))?;
    }
    if !is_in_pixels {
        terminal::tell(
            "note: positions are in the touch screen's own units; to get pixels, give its ranges \
             and --size",
        );
    }
    notes.iter().for_each(|note| terminal::tell(format_args!("note: {note}")));
    Ok(())
}
