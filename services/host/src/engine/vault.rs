//! Secrets, which reach the phone and nothing else. Everywhere else they go by a name, as `${name}`.

use std::borrow::Cow;
use std::cmp::Reverse;

use parking_lot::Mutex;
use quick_xml::escape::{escape, unescape};
use tapswarm_fleet::LEAST_HIDDEN_CHARS;

const TEXT_ATTRIBUTES: [&str; 3] = [" text=", " content-desc=", " hint="];

#[derive(Default)]
pub(super) struct Vault(Mutex<Contents>);

#[derive(Default)]
struct Contents {
    /// Placeholders and secrets. The longest secret is first, since one can hold another.
    entries: Vec<(String, String)>,
    is_on_screen: bool,
}

impl Vault {
    /// Returns the placeholder.
    pub(super) fn keep(&self, name: &str, secret: String) -> String {
        let (entries, placeholder) = (&mut self.0.lock().entries, format!("${{{name}}}"));
        entries.retain(|(known, _)| *known != placeholder);
        entries.push((placeholder.clone(), secret));
        entries.sort_by_key(|(_, secret)| Reverse(secret.len()));
        placeholder
    }

    pub(super) fn forget(&self, prefix: &str) {
        self.0.lock().entries.retain(|(placeholder, _)| !placeholder[2..].starts_with(prefix));
    }

    pub(super) fn reveal(&self, text: &str) -> String {
        swap(text, self.0.lock().entries.iter().map(|(name, secret)| (&**name, &**secret)))
    }

    pub(super) fn hide(&self, text: &str) -> String {
        let entries = &self.0.lock().entries;
        let long = entries.iter().filter(|it| it.1.chars().count() >= LEAST_HIDDEN_CHARS);
        swap(text, long.map(|(name, secret)| (&**secret, &**name)))
    }

    /// Hides secrets in a dump's texts, and notes whether it showed any.
    pub(super) fn hide_in_dump<'x>(&self, xml: &'x str) -> Cow<'x, str> {
        if self.0.lock().entries.is_empty() {
            return xml.into();
        }
        let (mut rest, mut dump, mut is_on_screen) = (xml, String::new(), false);
        // Android puts a value that holds a double quote between single ones.
        while let Some(start) = rest.find(['"', '\''])
            && let Some((value, after)) = rest[start + 1..].split_once(&rest[start..=start])
        {
            let (before, quote) = (&rest[..start], &rest[start..=start]);
            let is_text = TEXT_ATTRIBUTES.iter().any(|it| before.ends_with(it));
            let text = is_text.then(|| unescape(value).unwrap_or(value.into()));
            let hidden = text.and_then(|text| Some(self.hide(&text)).filter(|it| *it != text));
            is_on_screen |= hidden.is_some();
            dump.extend([before, quote, &hidden.map_or(value.into(), escape), quote]);
            rest = after;
        }
        self.set_on_screen(is_on_screen);
        (dump + rest).into()
    }

    pub(super) fn is_on_screen(&self) -> bool {
        self.0.lock().is_on_screen
    }

    pub(super) fn set_on_screen(&self, is_on_screen: bool) {
        self.0.lock().is_on_screen = is_on_screen;
    }
}

/// In one pass, so that no replacement is itself replaced.
fn swap<'a>(mut rest: &str, pairs: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> String {
    let mut swapped = String::new();
    let first = |rest: &str| {
        let found = pairs.clone().filter_map(|(old, new)| Some((rest.find(old)?, old, new)));
        found.min_by_key(|(at, ..)| *at)
    };
    while let Some((at, old, new)) = first(rest) {
        swapped.extend([&rest[..at], new]);
        rest = &rest[at + old.len()..];
    }
    swapped + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_in_texts_however_it_is_escaped_and_the_markup_stays() {
        let vault = Vault::default();
        for (name, secret) in [("word", "text"), ("pin", "12"), ("password", "a&b \"text\"")] {
            vault.keep(name, secret.to_owned());
        }
        let xml = r#"<node text="is a&amp;b &#34;text&quot;" class="text" hint="text 12"/>"#;
        let hidden = r#"<node text="is ${password}" class="text" hint="${word} 12"/>"#;
        assert_eq!((&*vault.hide_in_dump(xml), vault.is_on_screen()), (hidden, true));
        let single = r#"<node class="it's" text='a&amp;b "text"'/>"#;
        assert_eq!(vault.hide_in_dump(single), r#"<node class="it's" text='${password}'/>"#);
        assert_eq!(vault.reveal("${pin}${word}${other}"), "12text${other}");
    }
}
