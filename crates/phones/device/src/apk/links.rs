//! Makes a link that an activity's intent filter takes.

use tapswarm_core::INTENT_SCHEME;

use super::binary_xml::Element;
use super::manifest::NAME;

// From `android.R.attr`.
const MIME_TYPE: u32 = 0x0101_0026;
const SCHEME: u32 = 0x0101_0027;
const HOST: u32 = 0x0101_0028;
const PORT: u32 = 0x0101_0029;
const PATH: u32 = 0x0101_002a;
const PATH_PREFIX: u32 = 0x0101_002b;
const PATH_PATTERN: u32 = 0x0101_002c;

const VIEW: &str = "android.intent.action.VIEW";
const SEND: &str = "android.intent.action.SEND";
/// An intent that names no activity goes only to filters of this category.
const DEFAULT: &str = "android.intent.category.DEFAULT";
/// Such a link would need a file behind it.
const FILE_SCHEMES: [&str; 2] = ["file", "content"];
const SHARED_TEXT: &str = "https%3A%2F%2Fexample.com";
/// Stands where a path is left open, which is mostly for an id.
const ANY_ID: &str = "1";

/// `filter` is what an `<intent-filter>` holds. Its `<data>` elements add up, as they do on Android.
pub(super) fn link_for(component: &str, filter: &[Element]) -> Option<String> {
    let all = |attribute| filter.iter().filter_map(move |entry| entry.text(attribute));
    let has = |name| all(NAME).any(|own| own == name);
    if has(SEND) && all(MIME_TYPE).any(|kind| matches!(kind, "text/plain" | "text/*" | "*/*")) {
        // It names the activity, since Android would ask the user which of several is meant.
        return Some(format!(
            "{INTENT_SCHEME}#Intent;action={SEND};type=text/plain;component={component};\
             S.android.intent.extra.TEXT={SHARED_TEXT};end"
        ));
    }
    if !has(VIEW) || !has(DEFAULT) || all(MIME_TYPE).next().is_some() {
        return None;
    }
    let scheme = all(SCHEME).find(|scheme| !scheme.is_empty() && !FILE_SCHEMES.contains(scheme))?;
    let host = match all(HOST).next() {
        None | Some("*") => "example.com".to_owned(),
        Some(host) => host.replace('*', "www"),
    };
    let port = all(PORT).next().map(|port| format!(":{port}")).unwrap_or_default();
    let path = (all(PATH).next().map(str::to_owned))
        .or_else(|| all(PATH_PREFIX).next().map(with_id))
        .or_else(|| all(PATH_PATTERN).next().map(matching))
        .unwrap_or_default();
    Some(format!("{scheme}://{host}{port}/{}", path.trim_start_matches('/')))
}

fn with_id(prefix: &str) -> String {
    format!("{prefix}{}", if prefix.ends_with('/') { ANY_ID } else { "" })
}

/// In a pattern, `.` is any character, `*` repeats the one before it, and `\` escapes.
fn matching(pattern: &str) -> String {
    pattern.replace("..*", ANY_ID).replace(".*", ANY_ID).replace(['*', '\\'], "")
}

#[cfg(test)]
mod tests {
    use super::super::binary_xml::{Attribute, Value};
    use super::*;

    fn link(entries: &[(u32, &str)]) -> Option<String> {
        let element = |&(id, text): &(u32, &str)| {
            let value = Value::Text(text.into());
            let attribute = Attribute { resource_id: Some(id), name: "".into(), value };
            Element { depth: 4, name: "".into(), attributes: vec![attribute] }
        };
        link_for("a.b/a.b.Share", &Vec::from_iter(entries.iter().map(element)))
    }

    #[test]
    fn a_filter_gives_a_link_that_it_takes_or_none() {
        let view = |data: &[(u32, &str)]| link(&[&[(NAME, VIEW), (NAME, DEFAULT)], data].concat());
        let web = |path| view(&[(SCHEME, "https"), (HOST, "*.b.org"), path]).unwrap();
        assert_eq!(web((PATH, "/a")), "https://www.b.org/a");
        assert_eq!(web((PATH_PREFIX, "/item/")), "https://www.b.org/item/1");
        assert_eq!(web((PATH_PATTERN, "/.*/..*\\.db")), "https://www.b.org/1/1.db");
        assert_eq!(view(&[(SCHEME, "file"), (SCHEME, "app")]).unwrap(), "app://example.com/");
        assert_eq!(view(&[(SCHEME, "https"), (MIME_TYPE, "image/*")]), None);
        assert_eq!(link(&[(NAME, VIEW), (SCHEME, "app")]), None);
        let share = |kind| link(&[(NAME, SEND), (MIME_TYPE, kind)]);
        assert!(share("text/*").unwrap().contains(";component=a.b/a.b.Share;"));
        assert_eq!(share("image/*"), None);
    }
}
