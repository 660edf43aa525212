//! Tells what is in front: the app, or something to get past.

use tapswarm_core::{Component, Package, Screen};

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
pub(super) enum Situation<'x> {
    App,
    /// A system dialog, and the node that answers it.
    Dialog {
        package: &'x str,
        button: usize,
        purpose: &'static str,
    },
    /// The lock screen or the notification shade.
    Locked,
    Home,
    Foreign(&'x str),
    Unreadable,
}

impl<'x> Situation<'x> {
    /// Also points `screen` at the app's windows, if they are what counts.
    pub(super) fn of(
        screen: &mut Screen<'x>,
        activity: Option<&Component>,
        app: &Package,
        home: Option<&str>,
    ) -> Self {
        let dialog = dialog(screen, app, &ALLOW_BUTTONS, "grant a permission")
            .or_else(|| dialog(screen, app, &CLOSE_BUTTONS, "close an error dialog"));
        if let Some(dialog) = dialog {
            return dialog;
        }
        screen.prefer(activity.map_or(app.as_str(), |activity| &activity.package));
        match screen.front_package() {
            None => Self::Unreadable,
            Some(package) if screen.ruling().is_off_limits => Self::Foreign(package),
            Some(package) if package == app.as_str() || screen.ruling().is_guest => Self::App,
            Some(_) if screen.front_windows().all(|window| window.is_system_ui()) => Self::Locked,
            Some(package) if Some(package) == home => Self::Home,
            Some(package) => Self::Foreign(package),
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
            Some(Situation::Dialog { package: window.package, button, purpose })
        })
    })
}
