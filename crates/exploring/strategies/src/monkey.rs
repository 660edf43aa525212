//! Strategy `monkey`: seeded events that take no notice of the widgets.

use rand::RngExt;
use tapswarm_core::{Action, Random, Rect, Screen};
use tapswarm_mubot::Prediction;

use crate::guard::{APP_KEYS, permits};
use crate::motifs::with_motifs;
use crate::registry::Registration;
use crate::texts::fuzz_text;
use crate::{Choice, Proposal, Strategy, View};

/// A draw that the guard would refuse is repeated, this many times at most.
const DRAWS: usize = 8;

pub(crate) const REGISTRATION: Registration = Registration {
    build: |setup| with_motifs(Monkey { random: setup.random() }, setup, None),
    add_shared_state: |graph| graph,
    uses_model: false,
};

struct Monkey {
    random: Random,
}

impl Strategy for Monkey {
    fn propose(&mut self, view: View<'_>, _: Option<&Prediction>) -> Proposal {
        let action = random_event(view.screen, &mut self.random);
        Choice::blind(action, "random event").into()
    }
}

pub(crate) fn random_event(screen: &Screen<'_>, random: &mut Random) -> Action {
    let area = screen.reachable(screen.size().rect());
    (0..DRAWS)
        .map(|_| draw(area, random))
        .find(|action| permits(screen, action))
        .unwrap_or(Action::Back)
}

fn draw(area: Rect, random: &mut Random) -> Action {
    let at = area.at(random.random(), random.random());
    match random.random_range(0..100) {
        0..65 => Action::Tap { at },
        65..80 => Action::Swipe { from: at, to: area.at(random.random(), random.random()) },
        80..85 => Action::LongTap { at },
        85..90 => Action::Text { at, text: fuzz_text(random) },
        90..98 => Action::Back,
        _ => Action::Key { code: APP_KEYS[random.random_range(0..APP_KEYS.len())] },
    }
}
