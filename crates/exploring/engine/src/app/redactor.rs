//! Secrets, which reach the phone and nothing else. Everywhere else they go by a name, as `${name}`.

use std::cmp::Reverse;

use quick_xml::escape::{escape, unescape};
use tapswarm_core::explain;
use tapswarm_phone::PhoneError;
use tapswarm_protocol::{LEAST_HIDDEN_CHARS, Secrets};

use super::escapes::length_at_start;

/// Beyond these, a phone forgets the oldest.
const MAX_TYPED_PASSWORDS: usize = 1000;
const TEXT_ATTRIBUTES: [&str; 3] = [" text=", " content-desc=", " hint="];

/// Placeholders and secrets. The longest secret is first, since one can hold another.
#[derive(Default)]
pub(crate) struct Redactor {
    secrets: Vec<(String, String)>,
    typed_passwords: usize,
}

impl Redactor {
    pub(super) fn new(secrets: &Secrets) -> Self {
        let mut redactor = Self::default();
        for (name, secret) in &secrets.0 {
            redactor.add(name, secret.clone());
        }
        redactor
    }

    /// Returns the placeholder.
    fn add(&mut self, name: &str, secret: String) -> String {
        let placeholder = format!("${{{name}}}");
        self.secrets.push((placeholder.clone(), secret));
        self.secrets
            .sort_by_key(|(placeholder, secret)| Reverse((secret.len(), placeholder.clone())));
        placeholder
    }

    /// Returns the placeholder. The app can show the password to any later tester, even after its
    /// data is cleared, so it is kept.
    pub(crate) fn add_typed_password(&mut self, password: String) -> String {
        self.typed_passwords += 1;
        let oldest = format!(
            "${{typed password {}}}",
            self.typed_passwords.saturating_sub(MAX_TYPED_PASSWORDS)
        );
        self.secrets.retain(|(placeholder, _)| *placeholder != oldest);
        self.add(&format!("typed password {}", self.typed_passwords), password)
    }

    pub(crate) fn reveal(&self, text: &str) -> String {
        swap(text, |rest| {
            let (placeholder, secret) =
                self.secrets.iter().find(|(placeholder, _)| rest.starts_with(placeholder))?;
            Some((placeholder.len(), secret.as_str()))
        })
    }

    pub(crate) fn hide(&self, text: &str) -> String {
        swap(text, |rest| {
            // A secret can be part of a placeholder's name.
            let named = self
                .secrets
                .iter()
                .filter(|_| rest.starts_with("${"))
                .find(|(placeholder, _)| rest.starts_with(placeholder));
            let mut long = self
                .secrets
                .iter()
                .filter(|(_, secret)| secret.chars().nth(LEAST_HIDDEN_CHARS - 1).is_some());
            let named = named.map(|(placeholder, _)| (placeholder.len(), placeholder.as_str()));
            named.or_else(|| {
                long.find_map(|(placeholder, secret)| {
                    Some((length_at_start(rest, secret)?, placeholder.as_str()))
                })
            })
        })
    }

    /// An error that quotes a secret anywhere loses its causes.
    pub(super) fn hide_in_error(&self, mut error: PhoneError) -> PhoneError {
        let (PhoneError::Gone(why) | PhoneError::Failed(why) | PhoneError::Refused(why)) =
            &mut error;
        let whole = explain(why);
        if self.hide(&whole) != whole {
            *why = self.hide(why).into();
        }
        error
    }

    /// Nothing if the dump's texts show no secret.
    pub(super) fn hide_in_dump(&self, xml: &str) -> Option<String> {
        if self.secrets.is_empty() {
            return None;
        }
        let (mut rest, mut dump, mut is_on_screen) = (xml, String::new(), false);
        // Android puts a value that holds a double quote between single ones.
        while let Some(start) = rest.find(['"', '\''])
            && let Some((value, after)) = rest[start + 1..].split_once(&rest[start..=start])
        {
            let (before, quote) = (&rest[..start], &rest[start..=start]);
            let is_text = TEXT_ATTRIBUTES.iter().any(|name| before.ends_with(name));
            let text = is_text.then(|| unescape(value).unwrap_or(value.into()));
            let hidden = text.and_then(|text| Some(self.hide(&text)).filter(|new| *new != text));
            is_on_screen |= hidden.is_some();
            dump.extend([before, quote, &hidden.map_or(value.into(), escape), quote]);
            rest = after;
        }
        is_on_screen.then(|| dump + rest)
    }
}

/// In one pass, so that no replacement is itself replaced.
fn swap<'a>(mut rest: &str, at_start: impl Fn(&str) -> Option<(usize, &'a str)>) -> String {
    let mut swapped = String::new();
    while let Some(first) = rest.chars().next() {
        let (length, new) = at_start(rest).unwrap_or((first.len_utf8(), &rest[..first.len_utf8()]));
        swapped.push_str(new);
        rest = &rest[length..];
    }
    swapped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_in_texts_however_it_is_escaped_and_the_markup_stays() {
        let mut redactor = Redactor::default();
        for (name, secret) in [("word", "text"), ("pin", "12"), ("password", "a&b \"text\"")] {
            redactor.add(name, secret.to_owned());
        }
        let xml = r#"<node text="is a&amp;b &#34;text&quot;" class="text" hint="text 12"/>"#;
        let hidden = r#"<node text="is ${password}" class="text" hint="${word} 12"/>"#;
        assert_eq!(redactor.hide_in_dump(xml).unwrap(), hidden);
        let single = r#"<node class="it's" text='a&amp;b "text"'/>"#;
        assert_eq!(
            redactor.hide_in_dump(single).unwrap(),
            r#"<node class="it's" text='${password}'/>"#
        );
        assert_eq!(redactor.reveal("${pin}${word}${other}"), "12text${other}");
    }

    #[test]
    fn an_error_keeps_its_cause_unless_that_quotes_a_secret() {
        let mut redactor = Redactor::default();
        redactor.add("password", "hunter22".to_owned());
        let told = |cause| {
            let error = tapswarm_core::Cause::new("cannot type", std::io::Error::other(cause));
            explain(&redactor.hide_in_error(PhoneError::Failed(error)))
        };
        assert_eq!(
            [told("no field"), told("bad hunter22")],
            ["cannot type: no field", "cannot type"]
        );
    }
}
