//! The only file names that a host may deliver.

use tapswarm_core::trace::PICTURES_FOLDER;

const MAX_STEM_BYTES: usize = 128;

/// Whether `path` names a trace or a picture, and so is safe inside a folder of traces.
pub fn is_trace_path(path: &str) -> bool {
    let (name, extensions): (_, &[_]) = match path.split_once('/') {
        Some((PICTURES_FOLDER, name)) => (name, &["png", "jpg"]),
        Some(_) => return false,
        None => (path, &["jsonl"]),
    };
    name.split_once('.').is_some_and(|(stem, extension)| {
        extensions.contains(&extension)
            && (1..=MAX_STEM_BYTES).contains(&stem.len())
            && stem.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_leads_out_of_the_folder() {
        assert!(is_trace_path("0001-127_0_0_1_5555.jsonl") && is_trace_path("pictures/1-2.jpg"));
        let bad = ["../a.jsonl", "/a.jsonl", "pictures/../a.png", "a.png", ".jsonl", "a\\b.jsonl"];
        for path in bad.into_iter().chain(["pictures/a.png.partial", "pictures/a/b.png", ""]) {
            assert!(!is_trace_path(path), "{path}");
        }
    }
}
