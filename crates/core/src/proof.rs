//! Whether a replay really took its steps: each on its own widget, and on its own screen. Only then
//! does a run without the crash show that the crash is gone.

use serde::{Deserialize, Serialize};

use crate::{ActionKind, Fit, Flags, Hasher, Label, ReplayStep, Screen, WidgetLocator};

/// What a screen is known by, on any phone. All three are hashes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct ScreenMark {
    /// 0 if it has none.
    pub title: u32,
    /// Of the controls outside any list: their ids, or else their labels.
    pub controls: u32,
    /// Of the same controls without their words, so it holds in another language.
    pub(crate) shape: u32,
}

impl ScreenMark {
    pub fn of(screen: &Screen<'_>) -> Self {
        let mut mark = Self {
            title: screen.title().map_or(0, |title| Label::hash(&title)),
            ..Self::default()
        };
        for (index, node) in screen.front_nodes() {
            let abilities = node.flags & Flags::INTERACTIVE;
            if abilities.is_empty() || !node.is_visible() || node.is_in_list {
                continue;
            }
            let shape = Hasher::new("shape").text(node.class).number(abilities.bits().into());
            let words = Some(node.id())
                .filter(|id| !id.is_empty())
                .or_else(|| Some(screen.label(index)?.words));
            mark.shape = mark.shape.wrapping_add(shape.number(node.depth.into()).finish() as u32);
            mark.controls = mark.controls.wrapping_add(Label::hash(&words.unwrap_or_default()));
        }
        mark
    }
}

/// Follows the runs of one replay.
#[derive(Default)]
pub struct Proof {
    first_doubt: Option<usize>,
    /// The last step went by position, and is right only if it has led where it did before.
    is_last_unnamed: bool,
    /// The recorded titles of pages that a feed's rows open.
    content_titles: Vec<u32>,
    taken: usize,
    /// For each step, the title that it first met, and whether another run has met another.
    titles_met: Vec<(u32, bool)>,
}

impl Proof {
    pub fn start_run(&mut self) {
        *self = Self { titles_met: std::mem::take(&mut self.titles_met), ..Self::default() };
    }

    /// The next of `steps` is taken on `screen`.
    pub fn take(&mut self, steps: &[impl AsRef<ReplayStep>], fit: Fit, screen: &Screen<'_>) {
        let (index, now) = (self.taken, ScreenMark::of(screen));
        let (step, before) = (steps[index].as_ref(), steps[..index].last().map(AsRef::as_ref));
        self.titles_met.resize(self.titles_met.len().max(index + 1), (now.title, false));
        let (first_title, varies) = &mut self.titles_met[index];
        *varies |= *first_title != now.title;
        let is_after_feed = self.is_last_unnamed
            && before
                .is_some_and(|step| step.selector.as_ref().is_some_and(WidgetLocator::is_in_list));
        // Without controls, the title is all that a page is known by.
        self.content_titles.extend(
            step.screen.filter(|then| is_after_feed && then.controls != 0).map(|then| then.title),
        );
        let is_own_screen = step.screen.is_none_or(|then| {
            let is_content = *varies || self.content_titles.contains(&then.title);
            let has_title = then.title == now.title;
            (has_title && then.title != 0)
                || (then.controls == now.controls && (has_title || is_content))
        });
        let place = |step: &ReplayStep| (step.activity.clone(), step.screen.map(|mark| mark.title));
        // A launch or a link can be taken anywhere, and so says nothing of the step before.
        let has_led_here = !matches!(step.kind, ActionKind::Launch | ActionKind::Open)
            && is_own_screen
            && before.is_some_and(|before| place(before) != place(step));
        let of_last = (self.is_last_unnamed && !has_led_here).then(|| index - 1);
        let of_this = (!is_own_screen || fit == Fit::Position).then_some(index);
        self.first_doubt = self.first_doubt.or(of_last).or(of_this);
        (self.is_last_unnamed, self.taken) = (fit == Fit::Unnamed, index + 1);
    }

    /// The step that was last taken did not work.
    pub fn doubt_last(&mut self) {
        self.first_doubt = self.first_doubt.or(self.taken.checked_sub(1));
    }

    /// The first step that may have gone elsewhere.
    pub fn doubt(&self) -> Option<usize> {
        self.first_doubt.or(self.is_last_unnamed.then(|| self.taken - 1))
    }
}

/// The chance of calling a flaky crash gone that is still there.
const RISK: f64 = 0.01;
const MAX_ATTEMPTS: u32 = 40;

/// So many runs that a crash which came in `reproductions` of `attempts` shows in one, but for [`RISK`].
pub fn attempts_needed(attempts: u32, reproductions: u32) -> u32 {
    // One more failure than was seen, since a few runs flatter a flaky crash.
    let chance = f64::from(reproductions.max(1)) / (f64::from(attempts.max(2)) + 1.0);
    ((RISK.ln() / (1.0 - chance).ln()).ceil() as u32).clamp(3, MAX_ATTEMPTS)
}
