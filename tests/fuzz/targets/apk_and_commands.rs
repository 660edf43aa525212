//! An APK's binary XML and string table, and what a phone's commands print.

#![no_main]
#![expect(dead_code, reason = "the device crate's private parsers are compiled here without it")]

#[path = "../../../crates/phones/device/src/apk/binary_xml.rs"]
mod binary_xml;
#[path = "../../../crates/phones/device/src/apk/links.rs"]
mod links;
#[path = "../../../crates/phones/device/src/apk/manifest.rs"]
mod manifest;
#[path = "../../../crates/phones/device/src/output/mod.rs"]
mod output;

use output::{activities, dropbox, facts, package};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check_apk(input);
    check_output(&String::from_utf8_lossy(input));
});

fn check_apk(bytes: &[u8]) {
    assert!(binary_xml::table_strings(bytes).is_none_or(|it| it.len() <= bytes.len() / 4));
    let Some(manifest) = manifest::Manifest::parse(bytes) else { return };
    let aliases = manifest.aliases.iter().map(|(alias, _)| alias);
    let startable: Vec<_> = manifest.activities.iter().chain(aliases).collect();
    assert!(startable.iter().all(|name| name.contains('.') && !name.starts_with('.')));
    assert!(manifest.launchers.iter().all(|name| startable.contains(&name)));
    assert!(manifest.processes.iter().all(|name| !name.is_empty() && !name.contains(':')));
}

fn check_output(text: &str) {
    let info = facts::phone_info(&"serial".parse().unwrap(), text);
    assert!(info.is_none_or(|info| !info.display.rect().is_empty()));
    let health = facts::health(text);
    assert!(health.battery_percent.is_none_or(|percent| percent <= 100));
    assert!(health.temperature_celsius.is_none_or(f32::is_finite));
    for component in activities::front(text).resumed.into_iter().chain(package::resolved(text)) {
        assert!(text.contains(&format!("{}/", component.package)) && !component.class.is_empty());
    }
    assert!(activities::home_process(text).is_none_or(|name| !name.contains([':', '/', '\n'])));
    let installed = package::installed(&"a.b".parse().unwrap(), 0, text);
    assert!(installed.launcher.is_none_or(|it| installed.activities.contains(&it)));
    assert!(package::apk_paths(text).all(|path| !path.contains('\n')));
    assert!(package::session_id(text).is_none_or(|id| text.contains(&id.to_string())));
    assert!(dropbox::anr_entries(text).all(|entry| text.contains(&entry.join(" "))));
}
