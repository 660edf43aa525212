//! What is allowed in a campaign file, and is probably a mistake.

use serde_json::Value;
use tapswarm_protocol::Keyring;
use tapswarm_steering::Steering;

/// `activities` are those that the app declares, where that is known.
pub fn lint(steering: &Steering, keyring: &Keyring, activities: &[String]) -> Vec<String> {
    let (mut warnings, mut texts) = (Vec::new(), Vec::new());
    gather(serde_json::to_value(steering).unwrap_or_default(), &mut texts);
    for name in keyring.for_seat(0).0.keys() {
        let is_bare = |text: &String| {
            text.match_indices(&format!("${name}")).any(|(at, found)| {
                !text[at + found.len()..].starts_with(|c: char| c.is_alphanumeric() || c == '_')
            })
        };
        if texts.iter().any(is_bare) {
            warnings
                .push(format!("${name} is treated as plain text; write ${{{name}}} for its value"));
        }
    }
    if !activities.is_empty() {
        let unknown = steering.unknown_activities(activities).into_iter();
        warnings.extend(unknown.map(|name| {
            format!("the app has no activity {name}, and no [[steering.screen]] has that name")
        }));
    }
    warnings.sort();
    warnings.dedup();
    warnings
}

fn gather(value: Value, texts: &mut Vec<String>) {
    match value {
        Value::String(text) => texts.push(text),
        Value::Array(items) => items.into_iter().for_each(|item| gather(item, texts)),
        Value::Object(keys) => keys.into_iter().for_each(|(_, item)| gather(item, texts)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
