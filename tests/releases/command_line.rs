//! The released commands, flags, variables and keys, as the binary itself lists them.

use serde_json::Value;

use super::record::{Facts, assert_kept};
use crate::support::Desk;

fn between<'t>(text: &'t str, start: &str, end: &str) -> Option<&'t str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

fn note_command(desk: &Desk, command: &str, facts: &mut Facts) {
    let help = desk.run(&format!("{} -h", command.trim_start_matches("tapswarm"))).output;
    // Its required flags and its arguments, in order.
    let usage = between(&help, "Usage: ", "\n").expect("help has a usage line");
    facts.insert(usage.replace(" [OPTIONS]", ""));
    for line in between(&help, "Commands:\n", "\n\n").unwrap_or_default().lines() {
        let name = line[2..].split(' ').next().filter(|it| !["", "help"].contains(it));
        name.inspect(|name| note_command(desk, &format!("{command} {name}"), facts));
    }
    let mut entries: Vec<String> = Vec::new();
    for line in help.split("\nExample").next().unwrap_or_default().lines() {
        let is_entry = ["  -", "      --", "  <", "  ["].iter().any(|it| line.starts_with(it));
        match entries.last_mut() {
            Some(entry) if !is_entry => *entry += &format!(" {}", line.trim()),
            _ if is_entry => entries.push(format!("{}  ", line.trim())),
            _ => {}
        }
    }
    for entry in entries {
        note_flag(command, &entry, facts);
    }
}

/// `entry` is such as `-p, --package <NAME>  An app [env: NAME=] [possible values: a, b]`.
fn note_flag(command: &str, entry: &str, facts: &mut Facts) {
    let (head, words) = entry.split_once("  ").unwrap_or_default();
    let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
    let (names, value) = match head.find(['<', '[']).filter(|&at| at > 0) {
        Some(at) if head[at..].starts_with("[=") => (&head[..at], "[=VALUE]"),
        Some(at) => (head[..at].trim(), " VALUE"),
        None => (head, ""),
    };
    for name in names.split(", ").filter(|name| !["-h", "--help"].contains(name)) {
        let flag = format!("{command} {name}");
        facts.insert(format!("{flag}{value}"));
        facts.extend(between(&words, "[env: ", "]").map(|variable| {
            format!("{flag} reads {}", variable.split('=').next().unwrap_or_default())
        }));
        let choices = between(&words, "[possible values: ", "]").into_iter();
        facts.extend(choices.flat_map(|it| it.split(", ")).map(|it| format!("{flag} takes {it}")));
    }
}

#[test]
fn the_released_commands_flags_and_variables_are_still_there() {
    let mut facts = Facts::new();
    note_command(&Desk::new(), "tapswarm", &mut facts);
    assert_kept("command-line.txt", &facts);
}

#[test]
fn the_released_keys_of_the_settings_file_are_still_there() {
    let (desk, mut facts) = (Desk::new(), Facts::new());
    for table in ["client", "coordinator", "host", "inference"] {
        desk.write("settings.toml", format!("{table}.unknown = 1"));
        let refusal = desk.run("status --config settings.toml").output;
        let keys = between(&refusal, "expected one of ", "\n").expect("the keys are listed");
        facts.extend(keys.split(", ").map(|key| format!("{table}.{key}")));
    }
    assert_kept("settings-file.txt", &facts);
}

fn note_schema(root: &Value, schema: &Value, key: &str, facts: &mut Facts) {
    let each = |name: &str| match &schema[name] {
        Value::Array(values) => values.iter().collect(),
        Value::Null => Vec::new(),
        value => vec![value],
    };
    let types = each("type").into_iter().filter_map(Value::as_str).filter(|it| *it != "null");
    facts.extend(types.map(|kind| format!("{key} is of type {kind}")));
    facts.extend(
        [each("enum"), each("const")].concat().iter().map(|it| format!("{key} takes {it}")),
    );
    let named = schema["$ref"].as_str().and_then(|it| root.pointer(it.strip_prefix('#')?));
    for form in ["allOf", "anyOf", "oneOf"].into_iter().flat_map(each).chain(named) {
        note_schema(root, form, key, facts);
    }
    note_members(root, schema, key, facts);
}

fn note_members(root: &Value, schema: &Value, key: &str, facts: &mut Facts) {
    for (member, suffix) in [("items", "[]"), ("additionalProperties", ".*")] {
        if schema[member].is_object() {
            note_schema(root, &schema[member], &format!("{key}{suffix}"), facts);
        }
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let inner = format!("{key}.{name}").trim_start_matches('.').to_owned();
        if !schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name)) {
            facts.insert(format!("{inner} is optional"));
        }
        note_schema(root, property, &inner, facts);
    }
}

#[test]
fn the_released_keys_of_the_campaign_file_are_still_there() {
    let (schema, mut facts) = (Desk::new().json("schema"), Facts::new());
    note_members(&schema, &schema, "", &mut facts);
    assert_kept("campaign-file.txt", &facts);
}
