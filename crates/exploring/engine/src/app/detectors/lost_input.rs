//! A field that a rotation has emptied.

use tapswarm_core::{Action, Crash, CrashKind, Flags, Node, Screen};

use super::finding::finding;

const MAX_TYPED: usize = 32;

#[derive(Default)]
pub(in crate::app) struct LostInput {
    typed: Vec<String>,
    /// From a rotation until the next look: the fields that held typed text, by id or label.
    at_risk: Vec<String>,
}

impl LostInput {
    pub(in crate::app) fn notice(&mut self, action: &Action, before: Option<&Screen<'_>>) {
        self.at_risk.clear();
        if let Action::Text { text, .. } = action {
            self.typed.insert(0, text.clone());
            self.typed.truncate(MAX_TYPED);
        } else if let (Action::Rotate { .. }, Some(screen)) = (action, before) {
            let is_filled = |node: &Node<'_>| {
                !is_empty(node) && self.typed.iter().any(|typed| *typed == node.text())
            };
            self.at_risk =
                fields(screen).filter(|(_, node)| is_filled(node)).map(|(name, _)| name).collect();
        }
    }

    /// A field that is off the screen now may still hold its text.
    pub(in crate::app) fn look(&mut self, screen: &Screen<'_>, activity: &str) -> Vec<Crash> {
        let is_lost = |name: &String| {
            let mut same = fields(screen).filter(|(other, _)| other == name).peekable();
            same.peek().is_some() && same.all(|(_, node)| is_empty(node))
        };
        let lost = |name: String| {
            let message =
                format!("the field {name} held typed text, and is empty after a rotation");
            finding(
                CrashKind::LostInput,
                "A rotation lost what was typed",
                &format!("{activity} {name}"),
                name,
                message,
            )
        };
        self.at_risk.drain(..).filter(is_lost).map(lost).collect()
    }
}

/// Android gives an empty field's hint as its text.
fn is_empty(field: &Node<'_>) -> bool {
    field.text().is_empty() || field.text() == field.hint()
}

/// Apps drop passwords on purpose, and a field without a name cannot be found again.
fn fields<'s, 'x>(screen: &'s Screen<'x>) -> impl Iterator<Item = (String, &'s Node<'x>)> {
    let fields = screen
        .front_nodes()
        .filter(|(_, node)| node.flags & (Flags::EDITABLE | Flags::PASSWORD) == Flags::EDITABLE);
    fields.filter_map(|(index, node)| {
        let id =
            node.id().rsplit('/').next().filter(|id| !id.is_empty()).map(|id| format!("#{id}"));
        Some((id.or_else(|| Some(format!("{:?}", screen.label(index)?.name())))?, node))
    })
}
