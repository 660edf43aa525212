//! Identifiers as words, and pictures as URLs.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// In lowercase, with a space at each of camel case's humps.
pub fn spaced_lowercase(text: &str) -> String {
    let mut spaced = String::new();
    for (c, previous) in text.chars().zip(" ".chars().chain(text.chars())) {
        spaced.extend((c.is_uppercase() && previous.is_lowercase()).then_some(' '));
        spaced.extend(c.to_lowercase());
    }
    spaced
}

/// A picture as a page can show it. `extension` is `png` or `jpg`.
pub fn data_url(extension: &str, picture: &[u8]) -> String {
    let kind = if extension == "png" { "png" } else { "jpeg" };
    format!("data:image/{kind};base64,{}", STANDARD.encode(picture))
}
