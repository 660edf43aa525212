use tapswarm_core::{ActionKind, MethodKey, ReplayStep, ScreenId, WidgetLocator};

use super::*;

fn page(title: &str) -> Landmark {
    Landmark { activity: "a.b.Main".into(), title: title.into(), ..Landmark::default() }
}

fn step(kind: ActionKind, label: &str) -> ReplayStep {
    let selector = Some(WidgetLocator { text: label.into(), ..WidgetLocator::default() });
    ReplayStep { kind, selector, words: label.into(), ..ReplayStep::launch() }
}

/// Each step leads to the page beside it, which looks different every time.
fn walk(atlas: &mut Atlas, steps: &[(ActionKind, &str, &str)]) {
    let mut survey = Survey::default();
    let launch = [(ActionKind::Launch, "", "Home")];
    for (look, &(kind, label, title)) in (0..).zip(launch.iter().chain(steps)) {
        survey.take(step(kind, label), atlas);
        survey.ran((label == "Save").then(|| MethodKey::of("a/b/Main", "save", "()V")));
        survey.arrive(page(title), ScreenId(look), Vec::new, atlas);
    }
}

fn ways_from_home(atlas: &Atlas) -> Vec<Vec<&str>> {
    let routes = atlas.routes_from(page("Home").id()).iter().map(|(_, route)| route);
    let steps = routes.map(|route| route.preparation.iter().chain([&route.step]));
    steps.map(|steps| steps.map(|step| step.words.as_str()).collect()).collect()
}

fn stored(atlas: &mut Atlas, store: &mut StoredAtlas) -> Atlas {
    store.apply(atlas.take_changes());
    let json = serde_json::to_string(store).unwrap();
    Atlas::of(serde_json::from_str::<StoredAtlas>(&json).unwrap().entries())
}

#[test]
fn a_route_keeps_the_scrolling_that_stands_and_a_dead_end_only_for_its_code() {
    use ActionKind::{Back, SwipeDown, SwipeUp, Tap};
    let mut atlas = Atlas::default();
    let steps = [
        (Tap, "Idle", "Home"),
        (Tap, "Save", "Home"),
        (SwipeUp, "up", "Home"),
        (SwipeUp, "up", "Home"),
        (SwipeDown, "down", "Home"),
        (Tap, "Cart", "Cart"),
        (Back, "", "Home"),
        (Tap, "Help", "Help"),
    ];
    walk(&mut atlas, &steps);
    let atlas = stored(&mut atlas, &mut StoredAtlas::default());
    assert_eq!(ways_from_home(&atlas), [&["Save"][..], &["up", "Help"], &["up", "Cart"]]);
    assert!(atlas.routes_from(page("Cart").id()).is_empty());
    let sites = Vec::from_iter(atlas.code().map(|(site, _)| site.step));
    assert_eq!(sites, [Some(step(Tap, "Save").identity())]);
}

#[test]
fn a_route_is_dropped_after_three_failures_in_a_row_or_once_another_takes_its_place() {
    let (mut atlas, mut store) = (Atlas::default(), StoredAtlas::default());
    for name in ["Cart", "Help", "News"] {
        walk(&mut atlas, &[(ActionKind::Tap, name, name)]);
    }
    let keys = Vec::from_iter(atlas.routes_from(page("Home").id()).iter().map(|(key, _)| *key));
    for (cart, help) in [(false, false), (false, true), (false, false)] {
        atlas = stored(&mut atlas, &mut store);
        atlas.check(keys[0], cart);
        atlas.check(keys[1], help);
    }
    atlas.check(keys[2], false);
    walk(&mut atlas, &[(ActionKind::Tap, "Latest", "News")]);
    let atlas = stored(&mut atlas, &mut store);
    let mut ways = ways_from_home(&atlas).concat();
    ways.sort_unstable();
    assert_eq!(ways, ["Help", "Latest"]);
}

#[test]
fn the_store_forgets_what_was_written_longest_ago() {
    let screen = |controls| AtlasEntry::Screen(Landmark { controls, ..page("") });
    let mut store = StoredAtlas::from(Vec::from_iter((0..MAX_ATLAS_ENTRIES as u32).map(screen)));
    store.apply([0, u32::MAX].map(screen).map(|entry| (entry.key(), Some(entry))).into());
    let entries = store.entries();
    assert_eq!((entries.len(), &entries[0]), (MAX_ATLAS_ENTRIES, &screen(2)));
    assert!(entries.contains(&screen(0)));
}
