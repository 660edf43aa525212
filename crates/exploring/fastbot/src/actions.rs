//! `max.xpath.actions`, whose entries become scripts.

use std::time::Duration;

use serde_json::Value;
use tapswarm_core::{ActionKind, Point};
use tapswarm_steering::{Direction, Key, Script, Selector, Step};

use crate::blocks::numbers;
use crate::draft::{Draft, NO_SECRETS};
use crate::entries::Entry;

pub(crate) fn script(entry: &mut Entry<'_>, draft: &mut Draft) -> Result<(), String> {
    let (activity, times) = (entry.activity()?, Some(entry.number("times")?.unwrap_or(1.0) as u32));
    match entry.number("prob")? {
        Some(..=0.0) => return Err("its `prob` is 0".to_owned()),
        Some(..1.0) => {
            draft.leave_out(entry.line, "`prob` is dropped, so the script runs whenever it can")
        }
        _ => {}
    }
    let (mut steps, mut first_widget) = (Vec::new(), None);
    for mut action in entry.list("actions")? {
        let read = action.widget().and_then(|widget| {
            let step = step(&mut action, widget.clone())?;
            step.check(NO_SECRETS).map(|()| (step, widget))
        });
        if let Some((step, widget)) = draft.keep(action.line, read) {
            first_widget = first_widget.or(widget.filter(|_| steps.is_empty()));
            steps.push(step);
            action.leave_rest(draft);
        }
    }
    if steps.is_empty() {
        return Err("none of its actions could be imported".to_owned());
    }
    let when = Some(Selector { activity, ..first_widget.unwrap_or_default() })
        .filter(|selector| *selector != Selector::default());
    let name = format!("{} {}", draft.file, draft.steering.script.len() + 1);
    // Fastbot passes over a step that finds no widget.
    draft.steering.script.push(Script { name, when, times, optional: true, steps });
    Ok(())
}

fn step(action: &mut Entry<'_>, widget: Option<Selector>) -> Result<Step, String> {
    let millis = [action.number("throttle")?, action.number("wait")?];
    let pause = millis
        .into_iter()
        .flatten()
        .map(|ms| Duration::from_millis((ms as u32).into()))
        .reduce(|a, b| a + b);
    // Typing always replaces a field's content, and needs no keyboard.
    action.take::<Value>("clearText").and(action.take::<Value>("useAdbInput"))?;
    let (kind, text) = (action.text("action")?.unwrap_or_default(), action.text("text")?);
    let arguments = action.text("args")?.and_then(|args| numbers(&args)).unwrap_or_default();
    let (blank, on) = (Step { pause, ..Step::default() }, widget.clone());
    let aimed = || widget.clone().map(Some).ok_or_else(|| format!("{kind} has no `xpath`"));
    let swipe = |way| Step { swipe: Some(way), on, ..blank.clone() };
    Ok(match (kind.as_str(), &arguments[..]) {
        ("CLICK" | "INPUTTEXT", _) if text.is_some() => Step { text, into: aimed()?, ..blank },
        ("CLICK", _) => Step { tap: aimed()?, ..blank },
        ("LONG_CLICK", _) => Step { long_tap: aimed()?, ..blank },
        ("BACK", _) | ("KEYEVENT", [4.0]) => Step { press: Some(Key::Back), ..blank },
        ("SCROLL_TOP_DOWN", _) => swipe(Direction::Down),
        ("SCROLL_BOTTOM_UP", _) => swipe(Direction::Up),
        ("SCROLL_LEFT_RIGHT", _) => swipe(Direction::Right),
        ("SCROLL_RIGHT_LEFT", _) => swipe(Direction::Left),
        ("TOUCH", &[x, y]) => Step { tap_at: Some([x as i32, y as i32]), ..blank },
        ("SWIPE", &[from_x, from_y, to_x, to_y, ..]) => {
            let [from, to] =
                [(from_x, from_y), (to_x, to_y)].map(|(x, y)| Point::new(x as i32, y as i32));
            let way = match ActionKind::of_swipe(from, to) {
                ActionKind::SwipeLeft => Direction::Left,
                ActionKind::SwipeRight => Direction::Right,
                ActionKind::SwipeUp => Direction::Up,
                _ => Direction::Down,
            };
            Step { swipe: Some(way), ..blank }
        }
        ("SCHEMA_EVENT", _) => {
            Step { open: Some(action.text("uri")?.ok_or("it has no `uri`")?), ..blank }
        }
        _ => return Err(format!("the action {kind:?} has no equivalent in tapswarm")),
    })
}
