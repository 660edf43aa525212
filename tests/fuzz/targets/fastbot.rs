//! Fastbot's files, each below a line with its name. What is imported must pass `tapswarm check`.

#![no_main]

use std::collections::BTreeMap;

use serde::Deserialize;
use tapswarm_fastbot::{Import, ImportError, known_files};
use tapswarm_steering::Steering;

#[derive(Deserialize)]
struct Campaign {
    steering: Steering,
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut folder = BTreeMap::new();
    for part in tapswarm_fuzz::parts(input).map(String::from_utf8_lossy) {
        match part.split_once('\n').filter(|(name, _)| name.contains('.') && name.len() < 24) {
            Some((name, text)) => drop(folder.insert(name.to_owned(), text.to_owned())),
            // So that a real file can be a seed.
            None => {
                for name in known_files() {
                    check(&[(name.to_owned(), part.to_string())].into());
                }
            }
        }
    }
    check(&folder);
});

fn check(folder: &BTreeMap<String, String>) {
    match Import::of(folder, None) {
        Ok(Import { toml, left_out }) => {
            let campaign: Campaign = toml::from_str(&toml).unwrap();
            campaign.steering.validate(None, &|_| false).unwrap();
            assert!(left_out.iter().all(|it| toml.contains(it) && !it.contains(char::is_control)));
        }
        Err(error) => {
            assert!(matches!(error, ImportError::NoFiles | ImportError::NotAList { .. }), "{error}")
        }
    }
}
