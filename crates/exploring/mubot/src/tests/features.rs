use std::sync::Arc;

use tapswarm_core::{Flags, Hasher, Layout, Rect, Size, Widget};

use crate::features::{FEATURE_VERSION, Gesture, GestureKind, MAP_WIDTH, Sketch};
use crate::{History, Request};

const ROW: Rect = Rect::new(0, 100, 800, 300);
const BUTTON: Rect = Rect::new(400, 1200, 800, 1440);

fn layout() -> Layout {
    let widget = |bounds, id: &str, text: &str, flags| Widget {
        class: "android.widget.TextView".into(),
        id: id.into(),
        text: text.into(),
        bounds,
        flags,
        ..Widget::default()
    };
    let widgets = vec![
        widget(ROW, "org.pantry:id/itemRow", "", Flags::CLICKABLE | Flags::LONG_CLICKABLE),
        widget(Rect::new(0, 100, 400, 200), "", "Plum jam, 3 jars", Flags::empty()),
        widget(BUTTON, "org.pantry:id/save", "Save", Flags::CLICKABLE),
    ];
    Layout { size: Size { width: 800, height: 1440 }, widgets }
}

fn request(targets: &[Rect]) -> Request {
    let mut history = History::default();
    let typed = Gesture { kind: Some(GestureKind::Text), x: 0.5, y: 0.15 };
    history.push(Arc::new(Sketch::from_blocks([[0, 10, 80, 30]])), typed);
    history.request(&layout(), targets)
}

#[test]
fn nested_widgets_are_brighter() {
    let map = Sketch::of(&layout()).draw();
    let cells = [(0, 9), (39, 19), (40, 19), (79, 143)].map(|(x, y)| map[y * MAP_WIDTH + x]);
    assert_eq!(cells, [0.0, 1.0, 0.5, 0.5]);
}

#[test]
fn the_order_of_targets_does_not_change_their_cues() {
    let mut reversed = request(&[BUTTON, ROW]).cues;
    reversed.reverse();
    assert_eq!(request(&[ROW, BUTTON]).cues, reversed);
}

/// Trained weights depend on every one of these values. To change any, raise the version.
#[test]
fn features_are_pinned() {
    let request = request(&[ROW, BUTTON]);
    let mut values = request.sketches[3].draw();
    values.extend(request.gestures.iter().flat_map(|it| it.values()));
    for cue in &request.cues {
        values.extend(cue.numbers.into_iter().chain(cue.words.map(f32::from)));
    }
    let add = |hasher: Hasher, value: &f32| hasher.text(&format!("{value:.3}"));
    let digest = values.iter().fold(Hasher::new("features"), add).finish();
    assert_eq!((FEATURE_VERSION, digest), (1, 10_442_934_215_955_890_150));
}
