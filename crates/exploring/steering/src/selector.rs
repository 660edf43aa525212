//! Finds widgets by what a person can tell of them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tapswarm_core::Node;

use crate::{ActivityName, RuleScreen, XPath};

/// Selects the widgets that match every key that is given. With `activity` alone, it selects a
/// screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a selector, such as { text = \"Sign in\" } or { id = \"login\" }"
)]
pub struct Selector {
    /// The resource id, with or without its `package:id/`.
    pub id: Option<String>,
    /// The whole text or hint, or one line of the content description. Case is ignored.
    pub text: Option<String>,
    /// A part of the text or the content description. Case is ignored.
    pub text_contains: Option<String>,
    /// The whole content description. Case is ignored.
    pub description: Option<String>,
    /// The widget's class, with or without its package.
    pub class: Option<String>,
    #[schemars(with = "Option<String>")]
    pub xpath: Option<XPath>,
    /// Picks one of the matching widgets, counting from 0.
    pub index: Option<usize>,
    /// Match only in this activity, or on the screen that the campaign gives this name.
    pub activity: Option<ActivityName>,
}

/// Buttons are often shown in capitals, and labels padded with spaces of several kinds.
fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl Selector {
    fn texts(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let Self { id, text, text_contains, description, class, xpath, .. } = self;
        let keys = ["id", "text", "text_contains", "description", "class", "xpath"];
        let values = [id, text, text_contains, description, class].map(Option::as_deref);
        let values = values.into_iter().chain([xpath.as_ref().map(XPath::as_str)]);
        keys.into_iter().zip(values).filter_map(|(key, value)| Some((key, value?)))
    }

    pub(crate) fn names_widget(&self) -> bool {
        self.texts().next().is_some()
    }

    pub(crate) fn check(&self, needs_widget: bool) -> Result<(), String> {
        if let Some((key, _)) = self.texts().find(|(_, value)| value.trim().is_empty()) {
            return Err(format!("`{key}` is empty"));
        }
        let is_enough = self.names_widget() || (!needs_widget && self.activity.is_some());
        let rule = r#"a selector needs an id, text, text_contains, description, class or xpath, as in { text = "Sign in" }"#;
        if is_enough { Ok(()) } else { Err(rule.to_owned()) }
    }

    pub(crate) fn is_in_scope(&self, scene: &RuleScreen<'_>) -> bool {
        self.activity.as_ref().is_none_or(|name| scene.is_in(name))
    }

    pub fn holds(&self, scene: &RuleScreen<'_>) -> bool {
        if self.names_widget() { !self.find(scene).is_empty() } else { self.is_in_scope(scene) }
    }

    /// The visible nodes that fit, in document order but for those that only a description names.
    pub fn find(&self, scene: &RuleScreen<'_>) -> Vec<usize> {
        if !self.names_widget() || !self.is_in_scope(scene) {
            return Vec::new();
        }
        let scene =
            if self.texts().any(|(_, text)| text.contains("${")) { scene.stored() } else { scene };
        let nodes = scene.screen.nodes();
        let mut found = match &self.xpath {
            Some(xpath) => xpath.select(scene),
            None => (0..nodes.len()).collect(),
        };
        let fits = self.test();
        found.retain(|&index| {
            let is_content =
                scene.screen.content_windows().any(|window| window.nodes.contains(&index));
            is_content && nodes[index].is_visible() && fits(&nodes[index])
        });
        let is_described = |index: usize| {
            self.text.is_some() && nodes[index].text().is_empty() && nodes[index].hint().is_empty()
        };
        // A button whose description repeats the text inside it is one widget, and not two.
        let repeats = |index: usize| {
            let mut inside = nodes[index + 1..=index + nodes[index].descendants].iter();
            is_described(index) && inside.any(&fits)
        };
        found.retain(|&index| !repeats(index));
        // What has the text itself comes before what is only described so.
        found.sort_by_key(|&index| is_described(index));
        match self.index {
            Some(index) => found.get(index).copied().into_iter().collect(),
            None => found,
        }
    }

    /// Folds the wanted texts once, for all the nodes that it is put to.
    fn test(&self) -> impl Fn(&Node<'_>) -> bool {
        let [id, class] = [&self.id, &self.class].map(|name| name.as_deref().map(str::trim));
        let [text, part, description] = [&self.text, &self.text_contains, &self.description]
            .map(|wanted| wanted.as_deref().map(folded));
        let is = |label: &str, wanted: &str| !label.is_empty() && folded(label) == wanted;
        let has = |label: &str, wanted: &str| !label.is_empty() && folded(label).contains(wanted);
        move |node| {
            id.is_none_or(|id| node.id() == id || node.id().rsplit('/').next() == Some(id))
                && class.is_none_or(|class| node.class == class || node.short_class() == class)
                && text.as_ref().is_none_or(|wanted| {
                    is(&node.text(), wanted)
                        || is(&node.hint(), wanted)
                        || node
                            .description()
                            .lines()
                            .chain([&*node.description()])
                            .any(|line| is(line, wanted))
                })
                && part.as_ref().is_none_or(|wanted| {
                    has(&node.text(), wanted) || has(&node.description(), wanted)
                })
                && description.as_ref().is_none_or(|given| is(&node.description(), given))
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<_> =
            self.texts().map(|(key, value)| format!("{key} {value:?}")).collect();
        parts.extend(self.index.map(|index| format!("index {index}")));
        parts.extend(self.activity.iter().map(|name| format!("activity {name}")));
        f.write_str(&parts.join(", "))
    }
}
