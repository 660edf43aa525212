//! `input`. A gesture takes no time, whatever its duration says.

use std::time::Duration;

use tapswarm_core::Point;

use super::arguments::Words;
use super::reply::{Answer, Reply, done};
use crate::android::{CONTROL_KEYS, Device, INJECTION_REFUSED, Input, key_code};

const SOURCES: [&str; 6] = ["dpad", "keyboard", "mouse", "stylus", "touchpad", "touchscreen"];
const DEFAULT_SWIPE_MILLISECONDS: u64 = 300;

pub(super) fn run(device: &mut Device, mut arguments: &[&str]) -> Answer {
    let api_level = device.api_level();
    if arguments.first().is_some_and(|first| SOURCES.contains(first)) {
        arguments = &arguments[1..];
    }
    if let (["-d", _, rest @ ..], 29..) = (arguments, api_level) {
        arguments = rest;
    }
    let mut words = Words::new(arguments, api_level);
    for input in inputs(&mut words)? {
        if !device.input(input) {
            return Err(words.exception(INJECTION_REFUSED));
        }
    }
    done()
}

fn inputs(words: &mut Words<'_>) -> Result<Vec<Input>, Reply> {
    let input = match (words.verb, words.api_level) {
        ("tap", _) => Input::tap(point(words)?),
        ("swipe", _) | ("draganddrop", 26..) => {
            let (from, to) = (point(words)?, point(words)?);
            let given: i32 = words.next().map_or(Ok(-1), str::parse).map_err(|_| invalid(words))?;
            let held =
                Duration::from_millis(given.try_into().unwrap_or(DEFAULT_SWIPE_MILLISECONDS));
            Input::Touch { from, to, held }
        }
        ("motionevent", 29..) => match (&*words.required()?.to_uppercase(), point(words)?) {
            ("DOWN", at) => Input::Down(at),
            ("UP", at) => Input::Up(at),
            ("MOVE", _) => return Ok(Vec::new()),
            (action, _) => return Err(words.illegal(&format!("Unknown action: {action}"))),
        },
        ("text", _) => Input::Text(typed(words)?),
        ("keyevent", _) => {
            while words.rest.first().is_some_and(|word| word.starts_with("--")) {
                words.next();
            }
            let names = [words.required()?].into_iter().chain(words.rest.iter().copied());
            return Ok(names.map(|name| Input::key(key_code(name))).collect());
        }
        ("keycombination", 31..) => match *words.rest {
            ["-t", _, first, .., last] | [first, .., last] => {
                // Android 12 sends the keys without their modifiers' state.
                let with_control = words.api_level >= 33 && CONTROL_KEYS.contains(&key_code(first));
                Input::Key { code: key_code(last), with_control }
            }
            _ => return Err(words.illegal("keycombination requires at least 2 keycodes")),
        },
        (verb, 31..) => return Err(Reply::refusal(0, format!("Unknown command: {verb}"))),
        (verb, _) => return Err(Reply::error(1, format!("Error: Unknown command: {verb}"))),
    };
    Ok(vec![input])
}

fn invalid(words: &Words<'_>) -> Reply {
    words.illegal(&format!("Error: Invalid arguments for command: {}", words.verb))
}

fn point(words: &mut Words<'_>) -> Result<Point, Reply> {
    let mut coordinate = || words.required()?.parse::<f32>().map_err(|_| invalid(words));
    Ok(Point::from([coordinate()? as i32, coordinate()? as i32]))
}

/// Only the first argument counts, and the virtual keyboard has keys for ASCII alone.
fn typed(words: &mut Words<'_>) -> Result<String, Reply> {
    let text = words.required()?.replace("%s", " ");
    if text.chars().all(|letter| letter.is_ascii_graphic() || " \t\n".contains(letter)) {
        return Ok(text);
    }
    let exception = "java.lang.NullPointerException: Attempt to get length of null array";
    Err(if words.api_level >= 29 { words.exception(exception) } else { Reply::killed() })
}
