//! `dumpsys package NAME`, `pm path` and `cmd package resolve-activity`

use std::collections::BTreeSet;

use tapswarm_core::{Component, Package};

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Installed {
    pub version: Option<String>,
    /// Only those with an intent filter: the phone lists no others.
    pub activities: Vec<String>,
    pub launcher: Option<String>,
    /// Requested and not granted. Before Android 10, nothing says which of them can be.
    pub missing_permissions: Vec<String>,
}

pub(crate) fn installed(package: &Package, user: u32, text: &str) -> Installed {
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let class = |line: &str| {
        let component = line.split_whitespace().nth(1).and_then(Component::parse)?;
        (component.package == package.as_str()).then_some(component.class)
    };
    let table = section(&lines, "Activity Resolver Table:");
    let main = section(table, "android.intent.action.MAIN:");
    let is_launcher = |index: &usize| {
        inside(main, *index).iter().any(|line| line.contains("android.intent.category.LAUNCHER"))
    };
    // Where no categories are printed, any main activity has to do.
    let mut launchers = (0..main.len()).filter(is_launcher).chain(0..main.len());

    let details = section(&lines, "Packages:");
    // Each user's runtime permissions follow a line such as `User 10: installed=true`.
    let (own, mut is_own) = (format!("User {user}:"), true);
    let granted: BTreeSet<_> = details
        .iter()
        .filter(|line| {
            if line.trim_start().starts_with("User ") {
                is_own = line.trim_start().starts_with(&own);
            }
            is_own
        })
        .filter_map(|line| Some(line.trim().split_once(": granted=true")?.0))
        .collect();
    let requested = section(details, "requested permissions:").iter();
    let names = requested.filter_map(|line| line.trim().split([':', ',', ' ']).next());
    let version = details.iter().find_map(|line| line.trim().strip_prefix("versionName="));
    Installed {
        version: version.filter(|name| *name != "null").map(str::to_owned),
        activities: Vec::from_iter(BTreeSet::from_iter(
            table.iter().filter_map(|line| class(line)),
        )),
        launcher: launchers.find_map(|index| class(main[index])),
        missing_permissions: names
            .filter(|name| !granted.contains(name))
            .map(str::to_owned)
            .collect(),
    }
}

fn section<'l, 't>(lines: &'l [&'t str], heading: &str) -> &'l [&'t str] {
    lines.iter().position(|line| line.trim() == heading).map_or(&[], |index| inside(lines, index))
}

/// The lines that are indented under one.
fn inside<'l, 't>(lines: &'l [&'t str], index: usize) -> &'l [&'t str] {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let rest = &lines[index + 1..];
    &rest[..rest.iter().take_while(|line| indent(line) > indent(lines[index])).count()]
}

/// The base APK comes first.
pub(crate) fn apk_paths(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.trim().strip_prefix("package:"))
}

/// Absent when nothing matches, and when Android would ask the user to choose.
pub(crate) fn resolved(text: &str) -> Option<Component> {
    let mut single_words = text.lines().map(str::trim).filter(|line| !line.contains(' '));
    single_words
        .find_map(Component::parse)
        .filter(|found| !found.class.ends_with("ResolverActivity"))
}

/// The id in `Success: created install session [1234]`.
pub(crate) fn session_id(text: &str) -> Option<u32> {
    text.split_once("session [")?.1.split_once(']')?.0.parse().ok()
}

pub(crate) fn is_success(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("Success"))
}
