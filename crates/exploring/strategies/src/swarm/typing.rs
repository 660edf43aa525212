//! What one phone types into fields, and how it sends a form that holds bad input.

use rand::seq::IndexedRandom;
use rustc_hash::FxHashMap;
use tapswarm_core::{
    Action, ActionId, ActionKind, Candidate, Flags, Random, Screen, spaced_lowercase,
};

use crate::View;
use crate::bad_input::bad_input;
use crate::forms::{NUMBER, fitting_text};

const SENDING_WORDS: [&str; 20] = [
    "ok", "save", "done", "add", "create", "submit", "send", "apply", "confirm", "next",
    "continue", "login", "log", "register", "sign", "go", "search", "set", "yes", "accept",
];
/// The positive button of Android's own dialogs, in any language.
const DIALOG_OK: &str = "android:id/button1";
/// Against 1 for any other button.
const SENDING_WEIGHT: f32 = 25.0;
const ENTER_WEIGHT: f32 = 1.0;

/// A dump does not say which characters a field takes, so that is told from what it keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Filter {
    Digits,
    /// It has kept neither letters nor digits.
    Unknown,
}

pub(super) enum Sending {
    Tap(ActionId),
    Enter,
}

pub(super) struct Typist {
    strings: Vec<String>,
    filters: FxHashMap<ActionId, Filter>,
    /// Some toolkits' dumps never show what a field holds.
    has_seen_typed_text: bool,
    last_typed: String,
    /// A field on this screen holds bad input that has not been sent yet.
    pub(super) holds_bad_input: bool,
}

impl Typist {
    pub(super) fn new(strings: &[String]) -> Self {
        Self {
            strings: strings.to_vec(),
            filters: FxHashMap::default(),
            has_seen_typed_text: false,
            last_typed: String::new(),
            holds_bad_input: false,
        }
    }

    pub(super) fn fitting(
        &self,
        screen: &Screen<'_>,
        field: ActionId,
        node: usize,
    ) -> &'static str {
        match self.filters.get(&field) {
            Some(Filter::Digits) => NUMBER,
            Some(Filter::Unknown) | None => fitting_text(screen, node),
        }
    }

    pub(super) fn bad(&self, turn: u32, fitting: &str, random: &mut Random) -> String {
        bad_input(turn, fitting, &self.strings, random)
    }

    pub(super) fn commit(&mut self, action: &Action) {
        if let Action::Text { text, .. } = action {
            self.last_typed.clone_from(text);
        }
    }

    /// Looks at a field that was just typed into. Returns whether to type into it again.
    pub(super) fn has_refused_letters(
        &mut self,
        screen: &Screen<'_>,
        field: ActionId,
        index: usize,
    ) -> bool {
        // A field that bad input has left empty says nothing of what it takes.
        if self.last_typed != self.fitting(screen, field, index) {
            return false;
        }
        let node = &screen.nodes()[index];
        let is_empty = node.text().is_empty() || node.text() == node.hint();
        self.has_seen_typed_text |= node.text() == self.last_typed;
        if !is_empty || !self.has_seen_typed_text || node.flags.contains(Flags::PASSWORD) {
            return false;
        }
        let filter = self.filters.entry(field).and_modify(|filter| *filter = Filter::Unknown);
        *filter.or_insert(Filter::Digits) == Filter::Digits
    }
}

/// Drawn by chance, so that the inputs of one field do not all go to a wrong button.
pub(super) fn sending(view: View<'_>, random: &mut Random) -> Sending {
    let taps = view.abstraction.candidates.iter().filter(|own| own.kind == ActionKind::Tap);
    let mut ways = vec![(None, ENTER_WEIGHT)];
    ways.extend(taps.filter_map(|tap| {
        Some((Some(tap.id), weight_as_sender(view.screen, tap.targets.first()?.node)?))
    }));
    let way = ways.choose_weighted(random, |way| way.1).ok().and_then(|way| way.0);
    way.map_or(Sending::Enter, Sending::Tap)
}

/// A button that says that it sends the screen's form, or accepts its dialog.
pub(super) fn sender(view: View<'_>) -> Option<ActionId> {
    let mut taps = view.abstraction.candidates.iter().filter(|own| own.kind == ActionKind::Tap);
    let weight = |tap: &Candidate| weight_as_sender(view.screen, tap.targets.first()?.node);
    taps.find(|tap| weight(tap) == Some(SENDING_WEIGHT)).map(|tap| tap.id)
}

fn weight_as_sender(screen: &Screen<'_>, index: usize) -> Option<f32> {
    let node = &screen.nodes()[index];
    if node.flags & Flags::TAPPABLE != Flags::CLICKABLE {
        return None;
    }
    let id = node.id();
    // The ids of a form's other buttons often begin with the form's own name.
    let label = screen.label(index).map(|label| label.words);
    let words = spaced_lowercase(
        label.as_deref().unwrap_or(id.rsplit(['/', '_']).next().unwrap_or_default()),
    );
    let first =
        words.split(|letter: char| !letter.is_ascii_alphabetic()).find(|word| !word.is_empty());
    let sends = id == DIALOG_OK || first.is_some_and(|word| SENDING_WORDS.contains(&word));
    Some(if sends { SENDING_WEIGHT } else { 1.0 })
}

#[cfg(test)]
mod tests {
    use tapswarm_core::Point;

    use super::*;

    #[test]
    fn only_a_field_that_drops_fitting_text_is_taken_for_a_number() {
        let field = |text| {
            format!(
                r#"<hierarchy><node class="EditText" resource-id="a:id/email" text="{text}"/></hierarchy>"#
            )
        };
        let (mut typist, id, email) = (Typist::new(&[]), ActionId(1), "tester@example.com");
        for (typed, kept, next) in [(email, email, email), ("", "", email), (email, "", NUMBER)] {
            let xml = field(kept);
            let screen = Screen::parse(&xml).unwrap();
            typist.commit(&Action::Text { at: Point::default(), text: typed.into() });
            typist.has_refused_letters(&screen, id, 0);
            assert_eq!(typist.fitting(&screen, id, 0), next, "after {typed:?} became {kept:?}");
        }
    }
}
