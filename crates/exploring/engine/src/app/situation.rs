//! Tells what is in front: the app, or something to get past.

use tapswarm_core::trace::Outcome;
use tapswarm_core::{Package, Point};

use super::{Snapshot, system_dialogs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Situation<'x> {
    App,
    /// A system dialog, and the node that answers it.
    Dialog {
        package: &'x str,
        button: usize,
        at: Point,
        purpose: &'static str,
    },
    /// A spinner that does not end, and nothing else. One tap may end it.
    Loading {
        spinner: usize,
        at: Point,
        came_by_back: bool,
    },
    /// The lock screen or the notification shade.
    Locked,
    Home,
    Foreign(&'x str),
    Unreadable,
}

impl<'x> Situation<'x> {
    pub(super) fn of(snapshot: &'x Snapshot, app: &Package, home: Option<&str>) -> Self {
        let Ok(screen) = snapshot.screen() else { return Self::Unreadable };
        let middle = |node: usize| screen.nodes()[node].bounds.center();
        if let Some((package, button, purpose)) = system_dialogs::answer(screen, app) {
            return Self::Dialog { package, button, at: middle(button), purpose };
        }
        if let Some(spinner) = snapshot.stuck_spinner {
            return Self::Loading {
                spinner,
                at: middle(spinner),
                came_by_back: snapshot.came_by_back,
            };
        }
        match screen.front_package() {
            None => Self::Unreadable,
            Some(package) if screen.restrictions().is_off_limits => Self::Foreign(package),
            Some(package) if package == app.as_str() || screen.restrictions().is_guest => Self::App,
            Some(_) if screen.front_windows().all(|window| window.is_system_ui()) => Self::Locked,
            Some(package) if Some(package) == home => Self::Home,
            Some(package) => Self::Foreign(package),
        }
    }

    /// Of a step that has led here, and not to a screen of the app.
    pub(crate) fn outcome(self) -> Outcome {
        match self {
            Self::Home => Outcome::Closed,
            Self::Foreign(package) | Self::Dialog { package, .. } => {
                Outcome::Foreign(package.to_owned())
            }
            Self::App | Self::Loading { .. } | Self::Locked | Self::Unreadable => Outcome::Unknown,
        }
    }
}
