//! Finds widgets by the agent's selectors.

use regex_lite::{Regex, escape};
use serde_json::{Value, json};
use tapswarm_core::{Flags, Node, Rect, Screen};

use super::rpc::Failure;

/// A selector's fields, in the order of the bits in its mask, each with the attribute that it tests.
const FIELDS: [(&str, &str); 24] = [
    ("text", "text"),
    ("textContains", "text"),
    ("textMatches", "text"),
    ("textStartsWith", "text"),
    ("className", "className"),
    ("classNameMatches", "className"),
    ("description", "contentDescription"),
    ("descriptionContains", "contentDescription"),
    ("descriptionMatches", "contentDescription"),
    ("descriptionStartsWith", "contentDescription"),
    ("checkable", "checkable"),
    ("checked", "checked"),
    ("clickable", "clickable"),
    ("longClickable", "longClickable"),
    ("scrollable", "scrollable"),
    ("enabled", "enabled"),
    ("focusable", "focusable"),
    ("focused", "focused"),
    ("selected", "selected"),
    ("packageName", "packageName"),
    ("packageNameMatches", "packageName"),
    ("resourceId", "resourceName"),
    ("resourceIdMatches", "resourceName"),
    ("index", "index"),
];
const INSTANCE_BIT: u64 = 1 << 24;

pub(super) struct Widget {
    pub bounds: Rect,
    /// As `objInfo` gives it.
    pub info: Value,
}

enum Test<'t> {
    Equals(&'t Value),
    Matches(Regex),
}

pub(super) fn find(xml: &str, selector: &Value) -> Result<Vec<Widget>, Failure> {
    if selector["childOrSibling"].as_array().is_some_and(|steps| !steps.is_empty()) {
        let exception =
            "java.lang.UnsupportedOperationException: nested selectors are not simulated";
        return Err(Failure::Thrown(exception.to_owned()));
    }
    let mask = selector["mask"].as_u64().unwrap_or(0);
    let tests = (FIELDS.iter().enumerate())
        .filter(|(bit, _)| mask >> bit & 1 == 1)
        .map(|(_, (field, attribute))| Ok((*attribute, test(field, &selector[field])?)))
        .collect::<Result<Vec<_>, Failure>>()?;
    let passes = |info: &Value| {
        tests.iter().all(|(attribute, test)| match test {
            Test::Equals(wanted) => info[attribute] == **wanted,
            Test::Matches(regex) => regex.is_match(info[attribute].as_str().unwrap_or_default()),
        })
    };
    let Ok(screen) = Screen::parse(xml) else { return Ok(Vec::new()) };
    let nodes = screen.nodes();
    let mut children = vec![0; nodes.len()];
    let mut widgets = Vec::new();
    for node in nodes {
        let index = node.parent.map_or(0, |parent| {
            children[parent] += 1;
            children[parent] - 1
        });
        widgets.push(Widget { bounds: node.bounds, info: info(node, index) });
    }
    widgets.iter_mut().zip(children).for_each(|(it, count)| it.info["childCount"] = count.into());
    let mut found = widgets.into_iter().filter(|widget| passes(&widget.info));
    Ok(match selector["instance"].as_u64().filter(|_| mask & INSTANCE_BIT != 0) {
        Some(instance) => found.nth(instance as usize).into_iter().collect(),
        None => found.collect(),
    })
}

fn test<'t>(field: &str, wanted: &'t Value) -> Result<Test<'t>, Failure> {
    let text = wanted.as_str().unwrap_or_default();
    let pattern = match () {
        () if field.ends_with("Contains") => escape(text),
        () if field.ends_with("StartsWith") => format!("^{}", escape(text)),
        () if field.ends_with("Matches") => format!("^(?:{text})$"),
        () => return Ok(Test::Equals(wanted)),
    };
    let thrown =
        |error| Failure::Thrown(format!("java.util.regex.PatternSyntaxException: {error}"));
    Regex::new(&pattern).map(Test::Matches).map_err(thrown)
}

fn info(node: &Node<'_>, index: usize) -> Value {
    let (has, Rect { left, top, right, bottom }) = (|flag| node.flags.contains(flag), node.bounds);
    let bounds = json!({"left": left, "top": top, "right": right, "bottom": bottom});
    json!({
        "bounds": bounds,
        "visibleBounds": bounds,
        "index": index,
        "className": node.class,
        "packageName": node.package,
        "resourceName": node.id(),
        "contentDescription": node.description(),
        "text": node.text(),
        "checkable": has(Flags::CHECKABLE),
        "checked": has(Flags::CHECKED),
        "clickable": has(Flags::CLICKABLE),
        "enabled": !has(Flags::DISABLED),
        "focusable": node.flags.intersects(Flags::INTERACTIVE),
        "focused": has(Flags::FOCUSED),
        "longClickable": has(Flags::LONG_CLICKABLE),
        "scrollable": has(Flags::SCROLLABLE),
        "selected": has(Flags::SELECTED),
    })
}
