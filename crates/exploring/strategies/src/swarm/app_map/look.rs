//! A screen, reduced to what can tell it from others.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tapswarm_core::{Flags, Hasher, Label, Screen, StateId};

/// Further ones are left out, which bounds a look's size in the shared graph.
const MAX_LABELS: usize = 96;

/// One exact set of labels on one structure. Positions are left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Look {
    /// The activity, and the kinds of widget that can be acted on.
    pub structure: u64,
    /// The controls outside any list, with their labels.
    pub controls: u32,
    pub title: u32,
    /// Hashes, sorted. The title's is among them.
    pub labels: Vec<u32>,
}

impl Look {
    /// `coarse` is the state that ids and classes alone give.
    pub fn of(screen: &Screen<'_>, coarse: StateId) -> Self {
        let title = Hasher::new("title").text(&screen.name().unwrap_or_default()).finish() as u32;
        let (mut labels, mut kinds) = (vec![title], FxHashSet::default());
        let (mut controls, mut unlabelled) = (0_u32, 0);
        for (index, node) in screen.front_nodes().filter(|(_, node)| node.is_visible()) {
            if let Some(label) = node.own_label().filter(|_| labels.len() < MAX_LABELS) {
                labels.push(Label::hash(&label.words));
            }
            let abilities = node.flags & Flags::INTERACTIVE;
            if abilities.is_empty() {
                continue;
            }
            let has_id = !node.id().is_empty();
            if !has_id {
                // How deep a widget lies stands in for its id.
                let kind = Hasher::new("kind").text(node.class).number(abilities.bits().into());
                kinds.insert(kind.number(node.depth.into()).finish());
            }
            if !node.is_in_list {
                let label = screen.label(index).map(|label| Label::hash(&label.words));
                unlabelled += u64::from(label.is_none() && !has_id);
                controls = controls.wrapping_add(label.unwrap_or(u32::from(!has_id)));
            }
        }
        labels.push(Hasher::new("icons").number(unlabelled).finish() as u32);
        labels.sort_unstable();
        labels.dedup();
        let structure = kinds.into_iter().fold(coarse.0, u64::wrapping_add);
        Self { structure, controls, title, labels }
    }

    /// Also the state of a screen that first looks like this.
    pub fn id(&self) -> StateId {
        let start = Hasher::new("look").number(self.structure).number(self.controls.into());
        StateId(
            self.labels.iter().fold(start, |hasher, &label| hasher.number(label.into())).finish(),
        )
    }

    pub fn has(&self, label: u32) -> bool {
        self.labels.binary_search(&label).is_ok()
    }

    pub fn shared_labels(&self, other: &Self) -> usize {
        self.labels.iter().filter(|&&label| other.has(label)).count()
    }
}
