//! One look at the screen, parsed once for every stage.

use std::sync::Arc;

use tapswarm_core::{Component, Display, DumpError, Package, Restrictions, Screen};
use tapswarm_phone::Observation;
use tapswarm_steering::{RuleScreen, Steering};
use tokio::time::Instant;

self_cell::self_cell!(
    struct ParsedDump {
        owner: Arc<str>,
        #[covariant]
        dependent: Screen,
    }
);

/// A dump with placeholders where its secrets were. No other kind is ever parsed.
pub(crate) struct RedactedDump<'a> {
    pub(super) observation: Observation,
    pub(super) shows_secret: bool,
    pub(super) app: &'a Package,
    pub(super) display: Arc<Display>,
    pub(super) asked_at: Instant,
}

pub(crate) struct Snapshot {
    dump: Result<ParsedDump, DumpError>,
    activity: Option<Component>,
    pub(super) shows_secret: bool,
    /// When the look began, by the phone's clock.
    pub(super) asked_at: Instant,
    /// A spinner that has outlasted the wait for it, and is all that the screen has.
    pub(super) stuck_spinner: Option<usize>,
    /// Back led to that spinner.
    pub(super) came_by_back: bool,
}

impl Snapshot {
    pub(crate) fn parse(dump: RedactedDump<'_>) -> Self {
        let RedactedDump {
            observation: Observation { xml, activity },
            shows_secret,
            app,
            display,
            asked_at,
        } = dump;
        let dump = ParsedDump::try_new(xml, |xml| {
            let mut screen = Screen::parse_on(xml, &display)?;
            screen.prefer(activity.as_ref().map_or(app.as_str(), |resumed| &resumed.package));
            Ok(screen)
        });
        Self { dump, activity, shows_secret, asked_at, stuck_spinner: None, came_by_back: false }
    }

    pub(crate) fn screen(&self) -> Result<&Screen<'_>, &DumpError> {
        self.dump.as_ref().map(ParsedDump::borrow_dependent)
    }

    /// The resumed activity, of whichever app.
    pub(crate) fn activity(&self) -> Option<&Component> {
        self.activity.as_ref()
    }

    /// Nothing if the screen cannot be read.
    pub(super) fn for_rules<'s>(&'s self, steering: &'s Steering) -> Option<RuleScreen<'s>> {
        let screen = self.screen().ok().filter(|screen| screen.front_package().is_some())?;
        Some(RuleScreen::new(screen, self.activity(), steering))
    }

    pub(super) fn set_restrictions(&mut self, restrictions: Restrictions) {
        if let Ok(dump) = &mut self.dump {
            dump.with_dependent_mut(|_, screen| screen.set_restrictions(restrictions));
        }
    }
}
