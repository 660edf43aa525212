//! The system's dialogs and pickers, and the button that gets past each.

use tapswarm_core::{Flags, Node, Package, Screen, Window};

/// The ends of the ids of the buttons that grant a permission, most wanted first. AOSP's
/// PackageInstaller (Android 6 to 9) and PermissionController (10 on) use them, as most vendors do.
const ALLOW: [&str; 5] = [
    ":id/permission_allow_button",
    ":id/permission_allow_foreground_only_button",
    ":id/permission_allow_always_button",
    ":id/permission_allow_all_button",
    ":id/permission_allow_one_time_button",
];
/// On the dialogs for an app that has crashed or does not respond.
const CLOSE: [&str; 2] = ["android:id/aerr_close", "android:id/aerr_restart"];
/// Autofill's "Save password?", and its offer of a saved one.
const DECLINE: [&str; 2] = ["android:id/autofill_save_no", "android:id/autofill_dialog_no"];
/// Google's builds have their own prefix.
const PHOTO_PICKERS: [&str; 2] = [".providers.media.module", ".photopicker"];
const FILE_PICKER: &str = ".documentsui";
/// Only a file's row or tile has one of these, and a folder's has not.
const OF_A_FILE: [&str; 4] = [":id/preview_icon", ":id/nameplate", ":id/line2", ":id/metadata"];

/// A window's visible nodes, with their indices.
struct Nodes<'s, 'x>(&'s Screen<'x>, &'s Window<'x>);

type FindButton = fn(&Nodes<'_, '_>) -> Option<usize>;

/// The package of the window, the node to tap, and what that does.
pub(super) fn answer<'x>(
    screen: &Screen<'x>,
    app: &Package,
) -> Option<(&'x str, usize, &'static str)> {
    let others = || screen.content_windows().filter(|window| window.package != app.as_str());
    // Steering has the last word on an app that it names.
    let is_steered = screen.restrictions().is_guest || screen.restrictions().is_off_limits;
    let answers: [(FindButton, _); 6] = [
        (|nodes| nodes.with_id(&ALLOW), "grant a permission"),
        (|nodes| nodes.with_id(&CLOSE), "close an error dialog"),
        (|nodes| nodes.with_id(&DECLINE), "decline to save a password"),
        (
            |nodes| nodes.with_id(&[":id/immersive_cling_title"]).and(nodes.with_id(&[":id/ok"])),
            "close the notice of full screen",
        ),
        (photo, "pick a photo"),
        (file, "pick a file"),
    ];
    answers.into_iter().take(if is_steered { 4 } else { 6 }).find_map(|(button, purpose)| {
        others().find_map(|window| Some((window.package, button(&Nodes(screen, window))?, purpose)))
    })
}

/// Credential Manager's sheet has no ids, and Back closes it.
pub(super) fn is_credential_sheet(package: &str, activity: &str) -> bool {
    let is_of_google =
        activity.contains(".identitycredentials.") || activity.contains(".assistedsignin.");
    package.ends_with(".android.credentialmanager")
        || (package == "com.google.android.gms" && is_of_google)
}

impl<'x> Nodes<'_, 'x> {
    fn all(&self) -> impl DoubleEndedIterator<Item = (usize, &Node<'x>)> {
        self.1
            .nodes
            .clone()
            .map(|index| (index, &self.0.nodes()[index]))
            .filter(|(_, node)| node.is_visible())
    }

    fn with_id(&self, endings: &[&str]) -> Option<usize> {
        let has = |ending| {
            self.all().find(|(_, node)| {
                node.id().ends_with(ending) && !node.flags.contains(Flags::DISABLED)
            })
        };
        endings.iter().find_map(has).map(|(index, _)| index)
    }
}

fn photo(nodes: &Nodes<'_, '_>) -> Option<usize> {
    PHOTO_PICKERS.iter().find(|ending| nodes.1.package.ends_with(*ending))?;
    // The newest picker has no ids. Its photos are square tiles, and Done comes last.
    let width = nodes.1.bounds.width();
    let is_tile = |node: &Node<'_>| {
        node.bounds.width().abs_diff(node.bounds.height()) <= 4
            && (width / 7..width / 2).contains(&node.bounds.width())
    };
    let mut tiles = nodes.all().filter(|(_, node)| is_tile(node));
    let has_picked = nodes
        .all()
        .any(|(_, node)| is_tile(node) && node.flags.intersects(Flags::SELECTED | Flags::CHECKED));
    let done = || {
        nodes
            .all()
            .filter(|(_, node)| has_picked && node.takes_taps() && !is_tile(node))
            .max_by_key(|(_, node)| (node.bounds.bottom, node.bounds.right))
    };
    let by_id = nodes.with_id(&[":id/button_add", ":id/preview_add_button", ":id/icon_thumbnail"]);
    by_id.or_else(|| done().or_else(|| tiles.next()).map(|(index, _)| index))
}

/// A file, or else the button that saves one or takes this folder.
fn file(nodes: &Nodes<'_, '_>) -> Option<usize> {
    let all = nodes.0.nodes();
    let is_file = |&(index, node): &(usize, &Node<'_>)| {
        let mut inside =
            all[index..=index + node.descendants].iter().filter(|inner| inner.is_visible());
        node.id().ends_with(":id/item_root")
            && inside.any(|inner| OF_A_FILE.iter().any(|id| inner.id().ends_with(id)))
    };
    let button = || nodes.with_id(&["android:id/button1", ":id/action_menu_select"]);
    nodes
        .1
        .package
        .ends_with(FILE_PICKER)
        .then(|| button().or(nodes.all().find(is_file).map(|(index, _)| index)))?
}
