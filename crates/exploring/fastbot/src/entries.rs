//! Reads the entries of Fastbot's JSON files, each with its line.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tapswarm_steering::{ActivityName, Selector};

use crate::draft::Draft;

/// One object. Its keys are taken out as they are understood.
pub(crate) struct Entry<'t> {
    pub(crate) line: usize,
    source: &'t Source<'t>,
    keys: BTreeMap<String, &'t RawValue>,
}

/// A file's text.
pub(crate) struct Source<'t> {
    text: &'t str,
    line_ends: Vec<usize>,
}

impl<'t> Source<'t> {
    pub(crate) fn new(text: &'t str) -> Self {
        Self { text, line_ends: text.match_indices('\n').map(|(at, _)| at).collect() }
    }

    /// `list` is all of the text, or a part of it.
    pub(crate) fn entries(&'t self, list: &'t str) -> serde_json::Result<Vec<Entry<'t>>> {
        let entry = |raw: &'t RawValue| {
            let offset = raw.get().as_ptr().addr() - self.text.as_ptr().addr();
            let line = 1 + self.line_ends.partition_point(|&end| end < offset);
            Ok(Entry { line, source: self, keys: serde_json::from_str(raw.get())? })
        };
        serde_json::from_str::<Vec<&RawValue>>(list)?.into_iter().map(entry).collect()
    }
}

impl<'t> Entry<'t> {
    pub(crate) fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, String> {
        let value = self.keys.remove(key).map(|raw| serde_json::from_str(raw.get()));
        value.transpose().map_err(|_| format!("`{key}` has a value of the wrong kind"))
    }

    /// In quotes or not.
    pub(crate) fn number(&mut self, key: &str) -> Result<Option<f64>, String> {
        let value = self.keys.remove(key).map(|raw| raw.get().trim_matches('"').trim().parse());
        value.transpose().map_err(|_| format!("`{key}` is not a number"))
    }

    /// An empty text counts as none.
    pub(crate) fn text(&mut self, key: &str) -> Result<Option<String>, String> {
        Ok(self.take::<String>(key)?.filter(|text| !text.trim().is_empty()))
    }

    pub(crate) fn list(&mut self, key: &str) -> Result<Vec<Self>, String> {
        let list =
            self.keys.remove(key).map_or(Ok(Vec::new()), |raw| self.source.entries(raw.get()));
        list.map_err(|_| format!("`{key}` is not a list of objects"))
    }

    pub(crate) fn activity(&mut self) -> Result<Option<ActivityName>, String> {
        self.text("activity")?.map(|name| name.parse()).transpose()
    }

    pub(crate) fn widget(&mut self) -> Result<Option<Selector>, String> {
        let index = self.number("index")?.map(|index| index as usize);
        // Fastbot also takes `index=0` without its `@`.
        let xpath = self
            .text("xpath")?
            .map(|path| path.replace(" index=", " @index=").replace("[index=", "[@index="));
        let xpath = xpath.map(|path| path.parse()).transpose()?;
        Ok(xpath.map(|xpath| Selector { xpath: Some(xpath), index, ..Selector::default() }))
    }

    pub(crate) fn leave_rest(self, draft: &mut Draft) {
        for key in self.keys.keys() {
            draft.leave_out(
                self.line,
                format_args!(
                    "`{key}` has no equivalent in tapswarm; the rest of the entry is kept"
                ),
            );
        }
    }
}
