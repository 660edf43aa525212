//! One JSON file a trace, with a UI dump at every step.

use std::error::Error;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use tapswarm_core::{Action, Point, Screen};

use super::files::read_json;
use crate::{ReadError, Step, Trace};

const FORMAT: u32 = 1;
const KEYCODE_ENTER: u16 = 66;

#[derive(Deserialize)]
struct TraceFile {
    format: u32,
    package: String,
    /// Read one by one, so that an error can name its step.
    steps: Vec<Value>,
}

#[derive(Deserialize)]
struct StepEntry {
    activity: Option<String>,
    xml: String,
    action: Option<ActionEntry>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum ActionEntry {
    Tap { x: i32, y: i32 },
    LongTap { x: i32, y: i32 },
    Swipe { x: i32, y: i32, direction: Option<Direction> },
    Text { x: i32, y: i32 },
    Enter,
    Back,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Direction {
    Up,
    Down,
    Left,
    Right,
}

pub(super) fn read(path: &Path) -> Result<Trace, ReadError> {
    let TraceFile { format, package, steps } = read_json(path, "a trace")?;
    if format != FORMAT {
        let problem = format!("has format {format}, and this tapswarm reads format {FORMAT}");
        return Err(ReadError::of_file(path, problem));
    }
    let read = |(index, entry)| {
        step(entry, &package).map_err(|error| ReadError::of_step(path, index, error))
    };
    let steps = steps.into_iter().enumerate().map(read).collect::<Result<_, _>>()?;
    Ok(Trace::unbroken(package, steps))
}

fn step(entry: Value, package: &str) -> Result<Step, Box<dyn Error>> {
    let StepEntry { activity, xml, action } = serde_json::from_value(entry)?;
    let mut screen = Screen::parse(&xml)?;
    screen.prefer(package);
    Ok(Step::on_screen(&screen, &activity.unwrap_or_default(), action.map(Action::from)))
}

impl From<ActionEntry> for Action {
    fn from(entry: ActionEntry) -> Self {
        match entry {
            ActionEntry::Tap { x, y } => Self::Tap { at: Point::new(x, y) },
            ActionEntry::LongTap { x, y } => Self::LongTap { at: Point::new(x, y) },
            ActionEntry::Text { x, y } => Self::Text { at: Point::new(x, y), text: String::new() },
            ActionEntry::Enter => Self::Key { code: KEYCODE_ENTER },
            ActionEntry::Back => Self::Back,
            // Without a direction, it is taken to scroll a list onwards.
            ActionEntry::Swipe { x, y, direction } => {
                let to = match direction.unwrap_or(Direction::Up) {
                    Direction::Up => Point::new(x, y.saturating_sub(1)),
                    Direction::Down => Point::new(x, y.saturating_add(1)),
                    Direction::Left => Point::new(x.saturating_sub(1), y),
                    Direction::Right => Point::new(x.saturating_add(1), y),
                };
                Self::Swipe { from: Point::new(x, y), to }
            }
        }
    }
}
