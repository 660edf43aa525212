//! Tells what is in front: the app, or something to get past.

use tapswarm_core::trace::Outcome;
use tapswarm_core::{Package, Point, Screen};

use super::Snapshot;

/// The ends of the ids of the buttons that grant a permission, most wanted first. AOSP's
/// PackageInstaller (Android 6 to 9) and PermissionController (10 on) use them, as most vendors do.
const ALLOW_BUTTONS: [&str; 5] = [
    ":id/permission_allow_button",
    ":id/permission_allow_foreground_only_button",
    ":id/permission_allow_always_button",
    ":id/permission_allow_all_button",
    ":id/permission_allow_one_time_button",
];
/// On the dialogs for an app that has crashed or does not respond.
const CLOSE_BUTTONS: [&str; 2] = ["android:id/aerr_close", "android:id/aerr_restart"];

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
    /// The lock screen or the notification shade.
    Locked,
    Home,
    Foreign(&'x str),
    Unreadable,
}

impl<'x> Situation<'x> {
    pub(super) fn of(snapshot: &'x Snapshot, app: &Package, home: Option<&str>) -> Self {
        let Ok(screen) = snapshot.screen() else { return Self::Unreadable };
        let dialog = dialog(screen, app, &ALLOW_BUTTONS, "grant a permission")
            .or_else(|| dialog(screen, app, &CLOSE_BUTTONS, "close an error dialog"));
        if let Some(dialog) = dialog {
            return dialog;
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
            Self::App | Self::Locked | Self::Unreadable => Outcome::Unknown,
        }
    }
}

fn dialog<'x>(
    screen: &Screen<'x>,
    app: &Package,
    buttons: &[&str],
    purpose: &'static str,
) -> Option<Situation<'x>> {
    let others = || screen.content_windows().filter(|window| window.package != app.as_str());
    buttons.iter().find_map(|wanted| {
        others().find_map(|window| {
            let is_wanted = |&index: &usize| {
                screen.nodes()[index].is_visible() && screen.nodes()[index].id().ends_with(wanted)
            };
            let button = window.nodes.clone().find(is_wanted)?;
            let at = screen.nodes()[button].bounds.center();
            Some(Situation::Dialog { package: window.package, button, at, purpose })
        })
    })
}
