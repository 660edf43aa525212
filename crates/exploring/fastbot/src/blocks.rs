//! The files that keep Fastbot off widgets.

use serde_json::Value;
use tapswarm_steering::{Avoid, Region};

use crate::draft::Draft;
use crate::entries::Entry;

const OVERWRITTEN: [&str; 4] = ["resourceid", "text", "contentdesc", "classname"];

/// An entry of `max.widget.black`.
pub(crate) fn block(entry: &mut Entry<'_>, draft: &mut Draft) -> Result<(), String> {
    let (activity, widget) = (entry.activity()?, entry.widget()?);
    let region = entry.text("bounds")?.map(|bounds| region(&bounds)).transpose()?;
    if widget.is_none() && region.is_none() {
        return Err("it has neither `xpath` nor `bounds`".to_owned());
    }
    draft.steering.avoid.push(Avoid { widget, region, activity, package: None });
    Ok(())
}

/// An entry of `max.tree.pruning`, which people use to hide a widget by blanking it.
pub(crate) fn prune(entry: &mut Entry<'_>, draft: &mut Draft) -> Result<(), String> {
    let clickable = entry.take::<Value>("clickable")?;
    let names = OVERWRITTEN.map(|key| entry.text(key));
    let is_blanked = clickable.is_none() && names.iter().all(|name| *name == Ok(None));
    if is_blanked || clickable.is_some_and(|flag| flag == false || flag == "false") {
        return block(entry, draft);
    }
    Err("it rewrites a widget, and only rules that hide a widget have an equivalent in tapswarm"
        .to_owned())
}

/// An entry of `max.avoid.rules`.
pub(crate) fn rule(entry: &mut Entry<'_>, draft: &mut Draft) -> Result<(), String> {
    match entry.text("action")?.as_deref() {
        Some("avoid") | None => block(entry, draft),
        Some("modify") => prune(entry, draft),
        Some(other) => Err(format!("the action {other:?} is unknown")),
    }
}

/// An entry of Maxim's `max.xpath.selector`.
pub(crate) fn black_list(entry: &mut Entry<'_>, draft: &mut Draft) -> Result<(), String> {
    for mut blocked in entry.list("blackList")? {
        let read = block(&mut blocked, draft);
        draft.keep(blocked.line, read);
    }
    Ok(())
}

pub(crate) fn numbers(text: &str) -> Option<Vec<f64>> {
    let parts = text.split(['[', ']', ',', ' ']).filter(|part| !part.is_empty());
    parts.map(|part| part.parse().ok()).collect()
}

fn region(bounds: &str) -> Result<Region, String> {
    let sides = numbers(bounds).and_then(|sides| <[f64; 4]>::try_from(sides).ok());
    // Fastbot takes shares of the screen up to 1.1.
    let region = sides
        .map(|sides| Region(if sides[3] <= 1.1 { sides.map(|side| side.min(1.0)) } else { sides }));
    region
        .filter(|region| region.is_sound())
        .ok_or_else(|| format!("the bounds {bounds:?} are not [left,top][right,bottom]"))
}
