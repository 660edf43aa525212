//! A replay as a Maestro flow.

use tapswarm_core::{
    Action, ActionKind, INTENT_SCHEME, Layout, Point, Replay, ReplayStep, Size, WidgetLocator,
};

use super::placing;
use crate::words;

/// A selector's label of this length was cut.
const CUT_LABEL_CHARS: usize = 200;

/// `layouts` are the screens before the steps, as a phone with this `display` showed them.
pub fn flow(replay: &Replay, layouts: &[Option<Layout>], display: Size) -> String {
    let mut lines = vec![
        comment(&format!("The steps to {}.", replay.error)),
        format!("appId: {}", quoted(replay.package.as_str())),
        format!("name: {}-{}", replay.kind, replay.signature),
        "---".to_owned(),
        "- launchApp".to_owned(),
    ];
    for ((number, step), layout) in (1..).zip(&replay.steps).zip(layouts) {
        lines.push(comment(&format!("{number}. {}", step.words)));
        let by_hand = || comment("No Maestro command fits this step: write one here.");
        lines.push(commands(step, layout.as_ref(), display).unwrap_or_else(by_hand));
    }
    lines.join("\n") + "\n"
}

fn commands(step: &ReplayStep, layout: Option<&Layout>, display: Size) -> Option<String> {
    let action = placing::place(step, layout, display);
    let is_turned = layout.is_some_and(|Layout { size, .. }| {
        (size.width > size.height) != (display.width > display.height) && size.width > display.width
    });
    let display =
        if is_turned { Size { width: display.height, height: display.width } } else { display };
    let keys = step.selector.as_ref().and_then(|selector| selector_keys(selector, layout));
    let touch = |command: &str| {
        let point =
            || Some(vec![format!("point: {}", percent(action.as_ref()?.landing()?, display))]);
        Some(format!("- {command}:\n    {}", keys.clone().or_else(point)?.join("\n    ")))
    };
    let swipe = |direction: &str| {
        if let Some(Action::Swipe { from, to }) = action {
            let (start, end) = (percent(from, display), percent(to, display));
            return format!("- swipe:\n    start: {start}\n    end: {end}");
        }
        let from =
            keys.as_ref().map(|keys| format!("    from:\n      {}\n", keys.join("\n      ")));
        format!("- swipe:\n{}    direction: {direction}", from.unwrap_or_default())
    };
    Some(match step.kind {
        ActionKind::Tap => touch("tapOn")?,
        ActionKind::DoubleTap if step.at == step.to => touch("doubleTapOn")?,
        ActionKind::LongTap => touch("longPressOn")?,
        ActionKind::SwipeUp => swipe("UP"),
        ActionKind::SwipeDown => swipe("DOWN"),
        ActionKind::SwipeLeft => swipe("LEFT"),
        ActionKind::SwipeRight => swipe("RIGHT"),
        ActionKind::Text => {
            format!("{}\n- eraseText{}", touch("tapOn")?, typing(step.text.as_ref()?))
        }
        ActionKind::Back => "- back".to_owned(),
        ActionKind::Key => format!("- pressKey: {}", key_name(step.key?)?),
        ActionKind::Launch => "- launchApp".to_owned(),
        ActionKind::Open => {
            format!(
                "- openLink: {}",
                quoted(
                    step.text
                        .as_ref()
                        .filter(|link| !link.contains("${") && !link.starts_with(INTENT_SCHEME))?
                )
            )
        }
        ActionKind::Background => "- pressKey: Home\n- launchApp:\n    stopApp: false".to_owned(),
        ActionKind::ProcessDeath => {
            "- pressKey: Home\n- killApp\n- launchApp:\n    stopApp: false".to_owned()
        }
        ActionKind::NetworkOff => "- setAirplaneMode: enabled".to_owned(),
        ActionKind::NetworkOn => "- setAirplaneMode: disabled".to_owned(),
        ActionKind::Pinch | ActionKind::Spread | ActionKind::Rotate | ActionKind::DoubleTap => {
            return None;
        }
    })
}

/// Maestro wants all keys to hold for one element, while a selector's text may be a child's.
fn selector_keys(selector: &WidgetLocator, layout: Option<&Layout>) -> Option<Vec<String>> {
    let widgets = layout.map_or(&[][..], |layout| &layout.widgets);
    let id = (!selector.id.is_empty()).then(|| format!("id: {}", pattern(&selector.id)));
    let namesakes = widgets.iter().filter(|widget| widget.id == selector.id).count();
    if id.is_some() && namesakes == 1 {
        return Some(Vec::from_iter(id));
    }
    let label = if selector.text.is_empty() { &selector.description } else { &selector.text };
    let twins = widgets
        .iter()
        .filter(|widget| widget.text == *label || widget.description == *label)
        .count();
    let by_index = id.clone().map(|id| vec![id, format!("index: {}", selector.index)]);
    if label.is_empty() {
        return by_index;
    }
    let text = format!("text: {}", pattern(label));
    let widget = layout.and_then(|layout| placing::find(selector, layout));
    match widget {
        Some(_) if twins > 1 => by_index,
        _ => Some(vec![text]),
    }
}

/// Maestro runs whatever stands in `${…}` as a script, so the two signs are typed apart.
fn typing(text: &str) -> String {
    let (mut commands, mut start) = (String::new(), 0);
    for end in text.match_indices("${").map(|(dollar, _)| dollar + 1).chain([text.len()]) {
        if end > start {
            commands.push_str(&format!("\n- inputText: {}", quoted(&text[start..end])));
        }
        start = end;
    }
    commands
}

/// Maestro reads ids and texts as regular expressions. The escapes also break up every `${`.
fn pattern(literal: &str) -> String {
    let mut pattern = String::new();
    for c in literal.chars() {
        if r"\.^$*+?()[]{}|".contains(c) {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    if literal.chars().count() == CUT_LABEL_CHARS {
        pattern.push_str(".*");
    }
    quoted(&pattern)
}

/// Maestro takes whole percents only.
fn percent(point: Point, display: Size) -> String {
    let part = |at: i32, length: i32| {
        (f64::from(at) * 100.0 / f64::from(length.max(1))).round().clamp(0.0, 99.0)
    };
    format!("\"{}%,{}%\"", part(point.x, display.width) as u8, part(point.y, display.height) as u8)
}

fn key_name(code: u16) -> Option<&'static str> {
    Some(match code {
        3 => "Home",
        4 => "Back",
        19 => "Remote Dpad Up",
        20 => "Remote Dpad Down",
        21 => "Remote Dpad Left",
        22 => "Remote Dpad Right",
        23 => "Remote Dpad Center",
        24 => "Volume Up",
        25 => "Volume Down",
        61 => "Tab",
        66 => "Enter",
        67 => "Backspace",
        _ => return None,
    })
}

fn quoted(text: &str) -> String {
    let mut scalar = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => scalar.extend(['\\', c]),
            _ if is_unfit(c) => scalar.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => scalar.push(c),
        }
    }
    scalar + "\""
}

fn comment(text: &str) -> String {
    format!("# {}", words::line(text).replace(is_unfit, " "))
}

/// What YAML forbids, or takes for the end of a line.
fn is_unfit(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
