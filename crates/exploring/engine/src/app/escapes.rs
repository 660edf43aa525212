//! Finds a secret in a text that may have escaped it: as JSON, XML, a URL or a shell's words do.

use std::collections::BTreeSet;

/// JSON inside JSON inside a log.
const MAX_BACKSLASHES: usize = 7;

/// The length of the secret at the start of `text`, in whichever escaping.
pub(super) fn length_at_start(text: &str, secret: &str) -> Option<usize> {
    let first = text.chars().next()?;
    if !secret.starts_with(first) && !"\\%&'+?\u{fffd}".contains(first) {
        return None;
    }
    let mut ends = BTreeSet::from([0]);
    for letter in secret.chars() {
        ends = ends
            .into_iter()
            .flat_map(|end| lengths(&text[end..], letter).map(move |length| end + length))
            .collect();
        ends.first()?;
    }
    // Question marks alone are no sign of a secret.
    ends.pop_last().filter(|&end| {
        text[..end].contains(|c| c != '?' && c != '\u{fffd}') || text.starts_with(secret)
    })
}

/// Of each way in which `text` starts with the letter.
fn lengths(text: &str, letter: char) -> impl Iterator<Item = usize> {
    let mut forms = Vec::new();
    let backslashes = text.bytes().take(MAX_BACKSLASHES).take_while(|&byte| byte == b'\\').count();
    for slashes in (1..=backslashes).map(|count| &text[..count]) {
        let units: String = letter
            .encode_utf16(&mut [0; 2])
            .iter()
            .map(|unit| format!("{slashes}u{unit:04x}"))
            .collect();
        forms.extend([
            units,
            format!("{slashes}{}", letter.escape_default().to_string().trim_start_matches('\\')),
        ]);
        forms.extend((!letter.is_alphanumeric()).then(|| format!("{slashes}{letter}")));
    }
    match (text.chars().next(), letter) {
        (Some('%'), _) => {
            forms.push(letter.to_string().bytes().map(|byte| format!("%{byte:02x}")).collect());
            forms.extend((letter == ' ').then(|| "%s".to_owned()));
        }
        (Some('&'), _) => {
            forms.extend([
                format!("&#{};", u32::from(letter)),
                format!("&#x{:x};", u32::from(letter)),
            ]);
            forms.push(quick_xml::escape::escape(letter.to_string()).into_owned());
        }
        (Some('\''), '\'') => forms.extend([r"'\''", r#"'"'"'"#].map(str::to_owned)),
        (Some('+'), ' ') => forms.push("+".to_owned()),
        (Some(lost @ ('?' | '\u{fffd}')), _) if !letter.is_ascii() => forms.push(lost.to_string()),
        _ => {}
    }
    forms.retain(|form| {
        text.get(..form.len()).is_some_and(|start| start.eq_ignore_ascii_case(form))
    });
    forms
        .into_iter()
        .map(|form| form.len())
        .chain(text.starts_with(letter).then(|| letter.len_utf8()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_found_in_each_escaping() {
        let secret = r#"é'"\ <😀x"#;
        let json = serde_json::to_string(secret).unwrap();
        let twice = serde_json::to_string(&json[1..json.len() - 1]).unwrap();
        for escaped in [
            secret,
            &json[1..json.len() - 1],
            &twice[1..twice.len() - 1],
            r#"\u00E9\u0027\"\\ \u003c\ud83d\ude00x"#,
            r#"&#233;&apos;&quot;\ &lt;&#x1F600;x"#,
            "%C3%A9%27%22%5C+%3C%F0%9F%98%80x",
            r#"?'\''"\%s<?x"#,
        ] {
            assert_eq!(
                length_at_start(&format!("{escaped} and more"), secret),
                Some(escaped.len()),
                "{escaped}"
            );
        }
        assert_eq!([length_at_start("é'\"", secret), length_at_start("????", "éééé")], [None; 2]);
    }
}
