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

/// A dump with placeholders where its secrets were.
pub(crate) struct RedactedDump<'a> {
    pub(super) observation: Observation,
    /// As the phone gave it, if that differs.
    pub(super) unredacted: Option<Arc<str>>,
    pub(super) app: &'a Package,
    pub(super) display: Arc<Display>,
    pub(super) asked_at: Instant,
}

pub(crate) struct Snapshot {
    dump: Result<ParsedDump, DumpError>,
    activity: Option<Component>,
    /// For rules alone, where the screen shows a secret.
    unredacted: Option<ParsedDump>,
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
            unredacted,
            app,
            display,
            asked_at,
        } = dump;
        let parse = |xml| {
            ParsedDump::try_new(xml, |xml| {
                let mut screen = Screen::parse_on(xml, &display)?;
                screen.prefer(activity.as_ref().map_or(app.as_str(), |resumed| &resumed.package));
                Ok(screen)
            })
        };
        let (dump, unredacted) = (parse(xml), unredacted.and_then(|xml| parse(xml).ok()));
        Self { dump, activity, unredacted, asked_at, stuck_spinner: None, came_by_back: false }
    }

    pub(crate) fn screen(&self) -> Result<&Screen<'_>, &DumpError> {
        self.dump.as_ref().map(ParsedDump::borrow_dependent)
    }

    pub(super) fn shows_secret(&self) -> bool {
        self.unredacted.is_some()
    }

    /// The resumed activity, of whichever app.
    pub(crate) fn activity(&self) -> Option<&Component> {
        self.activity.as_ref()
    }

    /// Nothing if the screen cannot be read.
    pub(super) fn for_rules<'s>(&'s self, steering: &'s Steering) -> Option<RuleScreen<'s>> {
        let screen = self.screen().ok().filter(|screen| screen.front_package().is_some())?;
        let as_shown = self.unredacted.as_ref().map(ParsedDump::borrow_dependent);
        Some(RuleScreen::with_secrets(
            as_shown.unwrap_or(screen),
            as_shown.and(Some(screen)),
            self.activity(),
            steering,
        ))
    }

    pub(super) fn set_restrictions(&mut self, restrictions: Restrictions) {
        if let Ok(dump) = &mut self.dump {
            dump.with_dependent_mut(|_, screen| screen.set_restrictions(restrictions));
        }
    }
}
