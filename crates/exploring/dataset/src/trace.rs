//! What every format is read into.

use std::sync::Arc;

use tapswarm_core::{Action, Flags, Layout, Rect, Screen};
use tapswarm_mubot::features::Gesture;
use tapswarm_mubot::{History, Request, SCREENS};

#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    pub package: String,
    pub steps: Vec<Step>,
}

/// A screen, and what was done on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub layout: Arc<Layout>,
    /// The distinct bounds of what is clickable outside the system bars and the keyboard.
    pub targets: Vec<Rect>,
    pub action: Option<Action>,
    /// Empty where the trace does not say.
    pub activity: Arc<str>,
    /// The activity that the action led to; absent if it left the app.
    pub led_to: Option<Arc<str>>,
}

impl Trace {
    /// For formats in which each step's screen is the outcome of the step before.
    pub(crate) fn unbroken(package: String, mut steps: Vec<Step>) -> Self {
        for next in 1..steps.len() {
            steps[next - 1].led_to = Some(steps[next].activity.clone());
        }
        Self { package, steps }
    }

    /// Each step, with the request that a phone would have sent at it.
    pub fn requests(&self) -> impl Iterator<Item = (&Step, Request)> {
        let mut history = History::default();
        self.steps.iter().map(move |step| {
            let request = history.request(&step.layout, &step.targets);
            history.push(request.sketches[SCREENS - 1].clone(), step.gesture());
            (step, request)
        })
    }
}

impl Step {
    pub(crate) fn on_screen(screen: &Screen<'_>, activity: &str, action: Option<Action>) -> Self {
        // Some phones dump the status bar as a window of the display's size.
        let windows = screen.content_windows().filter(|window| !window.is_system_ui());
        let nodes = windows.flat_map(|window| &screen.nodes()[window.nodes.clone()]);
        let targets = clickable(nodes.map(|node| (node.flags, node.bounds)));
        let (layout, activity) = (Arc::new(Layout::of(screen)), activity.into());
        Self { layout, targets, action, activity, led_to: None }
    }

    pub(crate) fn on_layout(layout: Arc<Layout>, activity: Arc<str>, action: Action) -> Self {
        let targets = clickable(layout.widgets.iter().map(|widget| (widget.flags, widget.bounds)));
        Self { layout, targets, action: Some(action), activity, led_to: None }
    }

    pub(crate) fn gesture(&self) -> Gesture {
        self.action.as_ref().map(|action| Gesture::of(action, self.layout.size)).unwrap_or_default()
    }

    /// The smallest target that a tap, a long tap or typing landed in, if there was a choice.
    pub(crate) fn chosen(&self) -> Option<usize> {
        let (Action::Tap { at } | Action::LongTap { at } | Action::Text { at, .. }) =
            self.action.as_ref()?
        else {
            return None;
        };
        let hits = (0..self.targets.len()).filter(|&index| self.targets[index].contains(*at));
        hits.min_by_key(|&index| self.targets[index].area()).filter(|_| self.targets.len() > 1)
    }
}

fn clickable(nodes: impl Iterator<Item = (Flags, Rect)>) -> Vec<Rect> {
    let clickable = nodes.filter(|(flags, it)| flags.contains(Flags::CLICKABLE) && !it.is_empty());
    let mut targets: Vec<_> = clickable.map(|(_, bounds)| bounds).collect();
    targets.sort_unstable();
    targets.dedup();
    targets
}
