//! The manual's links lead somewhere, and the README leads to every page.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use tapswarm_testkit::project_root;

use crate::support::files;

/// As GitHub makes them of the headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).expect("the page is readable");
    let headings = text.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
    let is_kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
    let anchor = |(_, words): (_, &str)| String::from_iter(words.chars().filter(is_kept));
    headings.map(|it| anchor(it).to_lowercase().replace(' ', "-")).collect()
}

fn linked_files(page: &Path) -> BTreeSet<PathBuf> {
    let text = fs::read_to_string(page).expect("the page is readable");
    let link = Regex::new(r"\]\(([^)#:]*)(?:#([^)]*))?\)").expect("a pattern");
    let follow = |found: regex_lite::Captures<'_>| {
        let target =
            if found[1].is_empty() { page.to_owned() } else { page.with_file_name(&found[1]) };
        let has_anchor =
            |anchor: regex_lite::Match<'_>| anchors(&target).iter().any(|it| it == anchor.as_str());
        assert!(
            target.exists() && found.get(2).is_none_or(has_anchor),
            "{}: {}",
            page.display(),
            &found[0]
        );
        target.canonicalize().expect("it exists")
    };
    link.captures_iter(&text).map(follow).collect()
}

#[test]
fn every_link_leads_somewhere_and_every_page_is_in_the_readme() {
    let (root, docs) = (project_root(), project_root().join("docs"));
    let listed = linked_files(&root.join("README.md"));
    for page in files(&docs).into_keys().filter(|it| it.extension().is_some_and(|it| it == "md")) {
        assert!(listed.contains(&docs.join(&page)), "the README lacks {}", page.display());
        linked_files(&docs.join(page));
    }
    for folder in ["models", "samples", "samples/probe"] {
        linked_files(&root.join(folder).join("README.md"));
    }
}
