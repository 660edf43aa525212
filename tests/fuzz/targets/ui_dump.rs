//! A UI dump, and all that a step makes of it.

#![no_main]

use tapswarm_core::{Abstraction, ActionKind, Layout, Point, Screen, ScreenId};
use tapswarm_steering::{RuleScreen, Steering};

const ACTIVITY: &str = "a.b.Main";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let xml = String::from_utf8_lossy(input);
    let Ok(screen) = Screen::parse(&xml) else { return };
    check_tree(&screen);
    check_actions(&screen);
    RuleScreen::new(&screen, None, &Steering::default()).widget_at(Point::new(50, 50));

    let layout = Layout::of(&screen);
    let stored = serde_json::to_string(&layout).unwrap();
    assert_eq!(serde_json::from_str::<Layout>(&stored).unwrap(), layout);

    let noisy = format!("java.io.IOException\n{xml}UI hierchary dumped to: /dev/tty");
    assert_eq!(
        ScreenId::of(&Screen::parse(&noisy).unwrap(), ACTIVITY),
        ScreenId::of(&screen, ACTIVITY)
    );
});

fn check_tree(screen: &Screen<'_>) {
    let nodes = screen.nodes();
    for (index, node) in nodes.iter().enumerate() {
        screen.describe(index);
        let Some(parent) = node.parent else { continue };
        assert!(parent < index && index + node.descendants <= parent + nodes[parent].descendants);
        assert_eq!(node.depth, nodes[parent].depth + 1);
    }
    let windows = screen.content_windows().chain(screen.covers());
    assert_eq!(windows.map(|window| window.nodes.len()).sum::<usize>(), nodes.len());
}

fn check_actions(screen: &Screen<'_>) {
    let candidates = Abstraction::of(screen, ACTIVITY).candidates;
    assert!(candidates.is_sorted_by(|a, b| a.id < b.id));
    assert_eq!(candidates.iter().filter(|it| it.kind == ActionKind::Back).count(), 1);
    for candidate in candidates {
        for target in candidate.targets {
            let at = target.action(candidate.kind).landing().unwrap();
            assert!(screen.size().rect().contains(at));
            assert!(screen.nodes()[target.node].bounds.contains(at));
            assert!(screen.covers().all(|cover| !cover.bounds.contains(at)));
        }
    }
}
