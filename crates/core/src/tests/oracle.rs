//! The dump parser against quick-xml, on generated documents and on real phones' dumps.

use std::collections::BTreeMap;
use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use quick_xml::events::Event;

use super::dumps::*;
use crate::{Abstraction, ActionKind, Flags, Layout, Rect, Screen, ScreenId};

#[derive(Debug, PartialEq)]
struct Element {
    depth: usize,
    bounds: String,
    /// The class, the package, the id, the text and the description.
    texts: [String; 5],
    is_clickable: bool,
}

fn by_us(screen: &Screen) -> Vec<Element> {
    let elements = screen.nodes().iter().map(|node| {
        let Rect { left, top, right, bottom } = node.bounds;
        let texts = [node.class, node.package, &node.id(), &node.text(), &node.description()]
            .map(str::to_owned);
        Element {
            depth: node.depth.into(),
            bounds: format!("[{left},{top}][{right},{bottom}]"),
            texts,
            is_clickable: node.flags.contains(Flags::CLICKABLE),
        }
    });
    elements.collect()
}

fn by_quick_xml(xml: &str) -> Vec<Element> {
    let mut reader = quick_xml::Reader::from_str(xml);
    let (mut elements, mut depth) = (Vec::new(), 0);
    loop {
        let (tag, opens) = match reader.read_event().unwrap() {
            Event::Start(tag) => (tag, 1),
            Event::Empty(tag) => (tag, 0),
            Event::End(_) => {
                depth -= 1;
                continue;
            }
            Event::Eof => return elements,
            _ => continue,
        };
        let attributes: BTreeMap<_, _> =
            tag.attributes().map(Result::unwrap).map(|it| (it.key.0, it.value)).collect();
        let value = |name: &str| {
            let raw = attributes.get(name).map_or("", |value| value);
            quick_xml::escape::unescape(raw).unwrap().into_owned()
        };
        if depth > 0 {
            elements.push(Element {
                depth: depth - 1,
                bounds: value("bounds"),
                texts: ["class", "package", "resource-id", "text", "content-desc"].map(value),
                is_clickable: value("clickable") == "true",
            });
        }
        depth += opens;
    }
}

/// Runs everything that a step derives from a screen, and checks what a step relies on.
fn assert_usable(screen: &Screen) {
    let candidates = Abstraction::of(screen, ACTIVITY).candidates;
    assert!(candidates.is_sorted_by(|a, b| a.id < b.id));
    for candidate in candidates {
        assert_eq!(candidate.targets.is_empty(), candidate.kind == ActionKind::Back);
        for target in candidate.targets {
            let landing = target.action(candidate.kind).landing().unwrap();
            assert!(screen.size().rect().contains(landing), "{target:?}");
            assert!(screen.nodes()[target.node].bounds.contains(landing), "{target:?}");
            assert!(screen.covers().all(|cover| !cover.bounds.contains(landing)), "{target:?}");
            assert!(
                screen.describe(target.node).starts_with(screen.nodes()[target.node].short_class())
            );
        }
    }
    assert!(Layout::of(screen).widgets.iter().all(|widget| !widget.bounds.is_empty()));
    assert_ne!(ScreenId::of(screen, ACTIVITY), ScreenId::of(screen, ""));
}

fn attributes() -> impl Strategy<Value = String> {
    let text = || {
        let pieces =
            &["a", " ", "架", "🫙", ">", "/>", "=", "&amp;", "&lt;", "&quot;", "&#10;", "¶"];
        vec(select(pieces), 0..6).prop_map(|pieces| pieces.concat())
    };
    let coordinate = || prop_oneof![8 => -100..2100, 1 => select(&[0, i32::MIN, i32::MAX])];
    let bounds = [(); 4].map(|()| coordinate());
    let names = (
        select(&["a.Button", "a.EditText", "a.ListView", ""]),
        select(&[APP, APP, "com.android.systemui", "a.keyboard"]),
    );
    let style =
        (select(&[('"', '\''), ('\'', '"')]), select(&[" ", "\r\n\t"]), select(&["=", " = "]));
    let values = (names, bounds, [text(), text(), text(), text()], any::<[bool; 2]>());
    (values, style, any::<Index>()).prop_map(|(values, ((quote, other), gap, equals), first)| {
        let ((class, package), [left, top, right, bottom], texts, flags) = values;
        let mut pairs = vec![
            ("class", class.to_owned()),
            ("package", package.to_owned()),
            ("bounds", format!("[{left},{top}][{right},{bottom}]")),
        ];
        pairs.extend(["text", "content-desc", "resource-id", "unknown"].into_iter().zip(texts));
        pairs.extend(["clickable", "scrollable"].into_iter().zip(flags.map(|it| it.to_string())));
        let first = first.index(pairs.len());
        pairs.rotate_left(first);
        let written = pairs.iter().map(|(name, value)| {
            format!("{gap}{name}{equals}{quote}{}{quote}", value.replace('¶', &other.to_string()))
        });
        written.collect()
    })
}

fn document() -> impl Strategy<Value = String> {
    let name = || select(&["node", "android.view.View"]);
    let leaf = (name(), attributes(), select(&["/>", " />\n", "/><!-- <node a='> -->"]))
        .prop_map(|(name, attributes, end)| format!("<{name}{attributes}{end}"));
    let tree = leaf.prop_recursive(4, 12, 3, move |inner| {
        (name(), attributes(), vec(inner, 0..4)).prop_map(|(name, attributes, children)| {
            format!("<{name}{attributes}>{}</{name}\n>", children.concat())
        })
    });
    vec(tree, 0..4).prop_map(|windows| dump(&windows))
}

proptest! {
    #![proptest_config(seeded_cases())]

    #[test]
    fn generated_documents_are_read_as_quick_xml_reads_them(xml in document()) {
        let screen = Screen::parse(&xml).unwrap();
        prop_assert_eq!(by_us(&screen), by_quick_xml(&xml));
        assert_usable(&screen);
    }

    #[test]
    fn a_damaged_document_is_refused_or_usable(
        mut xml in document(),
        edits in vec((any::<Index>(), 0..8usize, "[<>/=\"'!?&,架🫙 -]{0,3}|</node>|<node>|<!--"), 1..4),
    ) {
        for (place, removed, inserted) in edits {
            let start = xml.floor_char_boundary(place.index(xml.len() + 1));
            xml.replace_range(start..xml.floor_char_boundary(start + removed), &inserted);
        }
        if let Ok(screen) = Screen::parse(&xml) {
            assert_usable(&screen);
        }
    }
}

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn real_dumps_are_read_as_quick_xml_reads_them() {
    let mut dumps = 0;
    for entry in fs::read_dir(tapswarm_testkit::corpus().join("device-output/hierarchy")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "xml") {
            let xml = fs::read_to_string(&path).unwrap();
            let screen = Screen::parse(&xml).unwrap_or_else(|error| panic!("{path:?}: {error}"));
            // quick-xml would take `<init>` in a stack trace before the document for an element.
            let document = &xml[xml.find("<hierarchy").unwrap()..];
            assert!(by_us(&screen) == by_quick_xml(document), "{path:?}");
            assert!(screen.front_package().is_some(), "{path:?}");
            assert_usable(&screen);
            dumps += 1;
        }
    }
    assert_eq!(dumps, 68);
}
