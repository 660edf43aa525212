//! Runs an XPath on a screen.

use std::borrow::Cow;
use std::iter::successors;

use tapswarm_core::{Flags, Node, Rect};

use super::syntax::{Path, Start, Step, Test, Value};
use crate::RuleScreen;

pub(super) const ATTRIBUTES: [&str; 17] = [
    "text",
    "resource-id",
    "content-desc",
    "class",
    "package",
    "hint",
    "index",
    "bounds",
    "enabled",
    "clickable",
    "long-clickable",
    "checkable",
    "checked",
    "scrollable",
    "selected",
    "focused",
    "password",
];

/// Sorts in document order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    Document,
    Hierarchy,
    Node(usize),
}

struct Tree<'s> {
    scene: &'s RuleScreen<'s>,
    nodes: &'s [Node<'s>],
}

pub(super) fn select(union: &[Path], scene: &RuleScreen<'_>) -> Vec<usize> {
    let items = Tree { scene, nodes: scene.screen.nodes() }.union(union, Item::Document);
    items
        .into_iter()
        .filter_map(|item| if let Item::Node(index) = item { Some(index) } else { None })
        .collect()
}

fn in_order(items: impl Iterator<Item = Item>) -> Vec<Item> {
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}

impl<'s> Tree<'s> {
    fn union(&self, paths: &[Path], context: Item) -> Vec<Item> {
        in_order(paths.iter().flat_map(|path| self.path(path, context)))
    }

    fn path(&self, path: &Path, context: Item) -> Vec<Item> {
        let start = match &path.start {
            Start::Document => vec![Item::Document],
            Start::Context => vec![context],
            Start::Group(union, tests) => self.filter(self.union(union, context), tests),
        };
        path.steps.iter().fold(start, |items, step| {
            in_order(items.into_iter().flat_map(|item| self.step(step, item)))
        })
    }

    fn step(&self, step: &Step, from: Item) -> Vec<Item> {
        if self.scene.is_too_costly() {
            return Vec::new();
        }
        let items: Vec<_> = match (step, from) {
            (Step::Parent, _) => self.parent(from).into_iter().collect(),
            (Step::Descend, Item::Node(at)) => {
                (at..=at + self.nodes[at].descendants).map(Item::Node).collect()
            }
            (Step::Descend, _) => [from, Item::Hierarchy]
                .into_iter()
                .chain((0..self.nodes.len()).map(Item::Node))
                .collect(),
            (Step::Child(..), _) => self.children(from),
        };
        self.scene.spend(items.len());
        let Step::Child(class, tests) = step else { return items };
        // Dumps name every element `node`, and most tools rename it after its class.
        let is_named = |item: &Item| match (class.as_deref(), *item) {
            (None, _) | (Some("hierarchy"), Item::Hierarchy) | (Some("node"), Item::Node(_)) => {
                true
            }
            (Some(name), Item::Node(at)) => {
                [self.nodes[at].class, self.nodes[at].short_class()].contains(&name)
            }
            _ => false,
        };
        self.filter(items.into_iter().filter(is_named).collect(), tests)
    }

    fn parent(&self, item: Item) -> Option<Item> {
        match item {
            Item::Document => None,
            Item::Hierarchy => Some(Item::Document),
            Item::Node(at) => Some(self.nodes[at].parent.map_or(Item::Hierarchy, Item::Node)),
        }
    }

    fn children(&self, item: Item) -> Vec<Item> {
        let inside = match item {
            Item::Document => return vec![Item::Hierarchy],
            Item::Hierarchy => 0..self.nodes.len(),
            Item::Node(at) => at + 1..at + 1 + self.nodes[at].descendants,
        };
        let within = |at: usize| inside.contains(&at).then_some(at);
        let next = |&at: &usize| within(at + 1 + self.nodes[at].descendants);
        successors(within(inside.start), next).map(Item::Node).collect()
    }

    fn filter(&self, items: Vec<Item>, tests: &[Test]) -> Vec<Item> {
        tests.iter().fold(items, |items, test| {
            let passes = |&(position, &item): &(usize, &Item)| {
                self.passes(test, item, (position, items.len()))
            };
            (1..).zip(&items).filter(passes).map(|(_, &item)| item).collect()
        })
    }

    /// `place` is the item's position, from 1, and the last position.
    fn passes(&self, test: &Test, item: Item, place: (usize, usize)) -> bool {
        // One predicate can hold hundreds of tests.
        if !matches!(test, Test::Any(_) | Test::All(_)) {
            self.scene.spend(0);
        }
        let text = |value| self.text(value, item);
        match test {
            Test::Any(tests) => tests.iter().any(|test| self.passes(test, item, place)),
            Test::All(tests) => tests.iter().all(|test| self.passes(test, item, place)),
            Test::Not(test) => !self.passes(test, item, place),
            Test::Position(position) => place.0 == *position,
            Test::Last => place.0 == place.1,
            Test::Exists(path) => !self.path(path, item).is_empty(),
            Test::Equals(one, other) => text(one) == text(other),
            Test::Contains(whole, part) => text(whole).contains(&*text(part)),
            Test::StartsWith(whole, part) => text(whole).starts_with(&*text(part)),
        }
    }

    fn text<'v>(&'v self, value: &'v Value, item: Item) -> Cow<'v, str> {
        let (name, node) = match (value, item) {
            (Value::Literal(text), _) => return text.into(),
            (Value::Attribute(name), Item::Node(at)) => (*name, &self.nodes[at]),
            (Value::Attribute(_), _) => return "".into(),
        };
        let truth = |holds: bool| if holds { "true" } else { "false" }.into();
        match name {
            "text" => node.text(),
            "resource-id" => node.id(),
            "content-desc" => node.description(),
            "class" => node.class.into(),
            "package" => node.package.into(),
            "hint" => node.hint(),
            "index" => {
                let siblings =
                    self.parent(item).map(|parent| self.children(parent)).unwrap_or_default();
                self.scene.spend(siblings.len());
                siblings.partition_point(|sibling| *sibling < item).to_string().into()
            }
            "bounds" => {
                let Rect { left, top, right, bottom } = node.bounds;
                format!("[{left},{top}][{right},{bottom}]").into()
            }
            "enabled" => truth(!node.flags.contains(Flags::DISABLED)),
            flag => {
                let flag = Flags::from_name(&flag.replace('-', "_").to_uppercase());
                truth(flag.is_some_and(|flag| node.flags.contains(flag)))
            }
        }
    }
}
