//! Reads the entries of Fastbot's JSON files, each with its line.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tapswarm_steering::{ActivityName, Selector};

use super::draft::Draft;

/// One object. Its keys are taken out as they are understood.
pub(super) struct Entry<'t> {
    pub(super) line: usize,
    file: &'t str,
    keys: BTreeMap<String, &'t RawValue>,
}

/// `list` is all of `file`, or a part of it.
pub(super) fn entries<'t>(file: &'t str, list: &'t str) -> serde_json::Result<Vec<Entry<'t>>> {
    let entry = |raw: &'t RawValue| {
        let offset = raw.get().as_ptr().addr() - file.as_ptr().addr();
        let line = 1 + file[..offset].matches('\n').count();
        Ok(Entry { line, file, keys: serde_json::from_str(raw.get())? })
    };
    serde_json::from_str::<Vec<&RawValue>>(list)?.into_iter().map(entry).collect()
}

impl<'t> Entry<'t> {
    pub(super) fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, String> {
        let value = self.keys.remove(key).map(|raw| serde_json::from_str(raw.get()));
        value.transpose().map_err(|_| format!("`{key}` has a value of the wrong kind"))
    }

    /// In quotes or not.
    pub(super) fn number(&mut self, key: &str) -> Result<Option<f64>, String> {
        let value = self.keys.remove(key).map(|raw| raw.get().trim_matches('"').trim().parse());
        value.transpose().map_err(|_| format!("`{key}` is not a number"))
    }

    /// An empty text counts as none.
    pub(super) fn text(&mut self, key: &str) -> Result<Option<String>, String> {
        Ok(self.take::<String>(key)?.filter(|it| !it.trim().is_empty()))
    }

    pub(super) fn list(&mut self, key: &str) -> Result<Vec<Self>, String> {
        let list =
            self.keys.remove(key).map_or(Ok(Vec::new()), |raw| entries(self.file, raw.get()));
        list.map_err(|_| format!("`{key}` is not a list of objects"))
    }

    pub(super) fn activity(&mut self) -> Result<Option<ActivityName>, String> {
        self.text("activity")?.map(|it| it.parse()).transpose()
    }

    pub(super) fn widget(&mut self) -> Result<Option<Selector>, String> {
        let index = self.number("index")?.map(|it| it as usize);
        // Fastbot also takes `index=0` without its `@`.
        let xpath = self
            .text("xpath")?
            .map(|it| it.replace(" index=", " @index=").replace("[index=", "[@index="));
        let xpath = xpath.map(|it| it.parse()).transpose()?;
        Ok(xpath.map(|xpath| Selector { xpath: Some(xpath), index, ..Selector::default() }))
    }

    pub(super) fn leave_rest(self, draft: &mut Draft) {
        for key in self.keys.keys() {
            draft.leave_out(
                self.line,
                format_args!("`{key}` has no counterpart here, and the rest is kept"),
            );
        }
    }
}
