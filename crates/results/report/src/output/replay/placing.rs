//! Finds a replay's step on the layout that a trace kept of its screen.

use tapswarm_core::{
    Action, ActionKind, Flags, Layout, RelativePoint, ReplayStep, Size, Widget, WidgetLocator,
};

/// The step in the pixels of `display`; absent where its widget cannot be told from others.
pub fn place(step: &ReplayStep, layout: Option<&Layout>, display: Size) -> Option<Action> {
    let frame = match &step.selector {
        Some(selector) => find(selector, layout?)?.bounds,
        None => layout.map_or(display, |layout| layout.size).rect(),
    };
    let point = |spot: Option<RelativePoint>| spot.map(|spot| spot.within(frame));
    Some(match step.kind {
        ActionKind::Tap => Action::Tap { at: point(step.at)? },
        ActionKind::DoubleTap => Action::DoubleTap { at: point(step.at)?, then: point(step.to)? },
        ActionKind::LongTap => Action::LongTap { at: point(step.at)? },
        ActionKind::SwipeUp
        | ActionKind::SwipeDown
        | ActionKind::SwipeLeft
        | ActionKind::SwipeRight => Action::Swipe { from: point(step.at)?, to: point(step.to)? },
        ActionKind::Text => Action::Text { at: point(step.at)?, text: step.text.clone()? },
        ActionKind::Back | ActionKind::Key | ActionKind::Launch | ActionKind::Open => return None,
        ActionKind::Pinch | ActionKind::Spread | ActionKind::Rotate => return None,
        ActionKind::Background | ActionKind::ProcessDeath => return None,
        ActionKind::NetworkOff | ActionKind::NetworkOn => return None,
    })
}

pub fn find<'l>(selector: &WidgetLocator, layout: &'l Layout) -> Option<&'l Widget> {
    let widgets = &layout.widgets;
    let kin: Vec<_> = (0..widgets.len())
        .filter(|&index| widgets[index].class == selector.class && widgets[index].id == selector.id)
        .collect();
    let has_labels = |index: &&usize| {
        first_text(&widgets[**index..]) == selector.text
            && widgets[**index].description == selector.description
    };
    // A layout lacks bare containers, which a selector's index counts.
    let is_container = ["Layout", "Group", ".View"].iter().any(|end| selector.class.ends_with(end));
    let index = match kin.iter().filter(has_labels).collect::<Vec<_>>()[..] {
        [only] => only,
        _ if is_container && selector.id.is_empty() => return None,
        _ => kin.get(selector.index as usize)?,
    };
    Some(&widgets[*index])
}

/// The text that a selector would hold for the first of `widgets`.
fn first_text(widgets: &[Widget]) -> &str {
    (widgets.iter().enumerate())
        .take_while(|(index, widget)| *index == 0 || widget.depth > widgets[0].depth)
        .take_while(|(_, widget)| !widget.flags.intersects(Flags::SCROLLABLE | Flags::EDITABLE))
        .map(|(_, widget)| widget.text.as_str())
        .find(|text| !text.trim().is_empty())
        .unwrap_or_default()
}
