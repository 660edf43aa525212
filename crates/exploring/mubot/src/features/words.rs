//! A widget's class, id and label as hashed words, so that no text leaves the host.

use tapswarm_core::{Hasher, Widget};

pub const CUE_WORDS: usize = 24;
/// Words are hashed into `1..VOCABULARY`.
pub const VOCABULARY: u16 = 16384;
/// A longer label is content, and its first words say as much as all of them.
const WORDS_PER_TEXT: usize = 4;

/// The distinct words of a widget and then of those inside it, padded with 0.
pub(super) fn words_of(widgets: &[&Widget]) -> [u16; CUE_WORDS] {
    let (mut words, mut count) = ([0; CUE_WORDS], 0);
    let class = widgets.first().map(|widget| hashed("class", last_part(&widget.class, '.')));
    let texts = widgets
        .iter()
        .flat_map(|widget| [last_part(&widget.id, '/'), &widget.text, &widget.description]);
    let found = texts.flat_map(|text| split(text).take(WORDS_PER_TEXT));
    for word in class.into_iter().chain(found.map(|word| hashed("word", word))) {
        if count == CUE_WORDS {
            break;
        }
        if !words[..count].contains(&word) {
            words[count] = word;
            count += 1;
        }
    }
    words
}

fn last_part(name: &str, separator: char) -> &str {
    name.rsplit(separator).next().unwrap_or(name)
}

fn hashed(domain: &str, word: &str) -> u16 {
    let hash = Hasher::new(domain).text(&word.to_lowercase()).finish();
    1 + (hash % u64::from(VOCABULARY - 1)) as u16
}

/// Splits at punctuation, and inside `camelCase`. All numbers are one word.
fn split(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let mut previous = rest.chars().next()?;
        let ends_word = |next: char| {
            let last = std::mem::replace(&mut previous, next);
            !next.is_alphanumeric()
                || next.is_numeric() != last.is_numeric()
                || (last.is_lowercase() && next.is_uppercase())
        };
        let word;
        (word, rest) = rest.split_at(rest.find(ends_word).unwrap_or(rest.len()));
        Some(if word.starts_with(char::is_numeric) { "0" } else { word })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_and_labels_split_alike() {
        let words: Vec<_> = split("btn_saveNote2, 保存 OK… 1984").collect();
        assert_eq!(words, ["btn", "save", "Note", "0", "保存", "OK", "0"]);
    }
}
