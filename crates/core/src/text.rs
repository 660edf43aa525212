//! Identifiers and labels as words.

/// In lowercase, with a space at each of camel case's humps.
pub fn spaced_lowercase(text: &str) -> String {
    let mut spaced = String::new();
    for (c, previous) in text.chars().zip(" ".chars().chain(text.chars())) {
        spaced.extend((c.is_uppercase() && previous.is_lowercase()).then_some(' '));
        spaced.extend(c.to_lowercase());
    }
    spaced
}
