//! The system's own windows: the bars, the lock screen, the shade and dialogs.

use std::sync::Arc;

use tapswarm_core::{Point, Rect, Size};
use tapswarm_simulator::machine::{KEYCODE_BACK, KEYCODE_HOME};
use tapswarm_simulator::system_screens::{View, cell, window};

use super::Device;

pub(crate) const SYSTEM_UI: &str = "com.android.systemui";
pub(crate) const PERMISSION_CONTROLLER: &str = "com.google.android.permissioncontroller";
pub(super) const PERMISSION_ACTIVITY: &str =
    "com.android.permissioncontroller.permission.ui.GrantPermissionsActivity";
/// In twentieths of the display.
const DIALOG: [i32; 4] = [1, 6, 19, 14];
const DIALOG_TITLE: [i32; 4] = [2, 7, 18, 9];
const UPPER_BUTTON: [i32; 4] = [2, 9, 18, 11];
const LOWER_BUTTON: [i32; 4] = [2, 11, 18, 13];

/// Both lie below the model's screens, so that they cover none of its widgets.
pub(super) struct SystemBars {
    pub status: Rect,
    pub navigation: Rect,
    pub dumps: [Arc<str>; 2],
}

impl SystemBars {
    pub fn below(Size { width, height }: Size) -> Self {
        let status = Rect::new(0, height, width, height + height / 30);
        let navigation = Rect::new(0, status.bottom, width, status.bottom + height / 15);
        let clock = [View::label("com.android.systemui:id/clock", "9:00", third(status, 0))];
        let buttons = [
            View::button("com.android.systemui:id/back", "Back", third(navigation, 0)),
            View::button("com.android.systemui:id/home", "Home", third(navigation, 1)),
        ];
        let dumps = [window(SYSTEM_UI, status, &clock), window(SYSTEM_UI, navigation, &buttons)];
        Self { status, navigation, dumps }
    }

    pub fn key_at(&self, point: Point) -> Option<u16> {
        let keys = [(0, KEYCODE_BACK), (1, KEYCODE_HOME)].into_iter();
        keys.filter(|(at, _)| third(self.navigation, *at).contains(point))
            .map(|(_, key)| key)
            .next()
    }
}

fn third(bar: Rect, index: i32) -> Rect {
    Rect { left: bar.right * index / 3, right: bar.right * (index + 1) / 3, ..bar }
}

/// Takes all input while it is up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Overlay {
    Shade,
    Permission,
    Error { package: String, is_anr: bool },
    SavePassword,
    CredentialSheet,
    FullScreenNotice,
    PhotoPicker,
    FilePicker,
}

impl Overlay {
    pub(super) fn dump(&self, size: Size) -> Arc<str> {
        let at = |twentieths| cell(size, twentieths);
        let dialog = |package, [title, upper, lower]: [(&str, &str); 3]| {
            let views = [
                View::label(title.0, title.1, at(DIALOG_TITLE)),
                View::button(upper.0, upper.1, at(UPPER_BUTTON)),
                View::button(lower.0, lower.1, at(LOWER_BUTTON)),
            ];
            window(package, at(DIALOG), &views)
        };
        let close = ("android:id/aerr_close", "Close app");
        match self {
            Self::Shade => {
                let id = "com.android.systemui:id/notification_stack_scroller";
                window(SYSTEM_UI, size.rect(), &[View::label(id, "No notifications", at(DIALOG))])
            }
            Self::Permission => {
                let id = |name| format!("com.android.permissioncontroller:id/permission_{name}");
                let question =
                    (&*id("message"), "Allow the app to take pictures and record video?");
                let allow = (&*id("allow_foreground_only_button"), "While using the app");
                dialog(
                    PERMISSION_CONTROLLER,
                    [question, allow, (&id("deny_button"), "Don’t allow")],
                )
            }
            Self::SavePassword => {
                let title = ("android:id/autofill_save_title", "Save password?");
                let no = ("android:id/autofill_save_no", "No, thanks");
                dialog(self.package(), [title, no, ("android:id/autofill_save_yes", "Save")])
            }
            Self::CredentialSheet => {
                let title = View::label("", "Use your saved sign-in?", at(DIALOG_TITLE));
                window(self.package(), size.rect(), &[title])
            }
            Self::FullScreenNotice => {
                let title =
                    ("com.android.systemui:id/immersive_cling_title", "Viewing full screen");
                let ok = View::button("com.android.systemui:id/ok", "Got it", at(UPPER_BUTTON));
                window(
                    SYSTEM_UI,
                    at(DIALOG),
                    &[View::label(title.0, title.1, at(DIALOG_TITLE)), ok],
                )
            }
            Self::PhotoPicker => {
                let id = format!("{}:id/icon_thumbnail", self.package());
                window(self.package(), size.rect(), &[View::button(&id, "", at(UPPER_BUTTON))])
            }
            Self::FilePicker => {
                let [row, details] =
                    ["item_root", "line2"].map(|id| format!("{}:id/{id}", self.package()));
                let inside = &[View::label(&details, "12 kB", at(UPPER_BUTTON))];
                let folder = View::button(&row, "Download", at(DIALOG_TITLE));
                let file = View { inside, ..View::button(&row, "notes.txt", at(UPPER_BUTTON)) };
                window(self.package(), size.rect(), &[folder, file])
            }
            Self::Error { package, is_anr: true } => {
                let title = ("android:id/alertTitle", &*format!("{package} isn't responding"));
                dialog("android", [title, close, ("android:id/aerr_wait", "Wait")])
            }
            Self::Error { package, is_anr: false } => {
                let title = ("android:id/alertTitle", &*format!("{package} keeps stopping"));
                dialog("android", [title, ("android:id/aerr_app_info", "App info"), close])
            }
        }
    }

    pub(super) fn is_dismissed_by_tap(&self, point: Point, size: Size) -> bool {
        let hits = |button| cell(size, button).contains(point);
        !matches!(self, Self::Shade | Self::CredentialSheet)
            && (hits(UPPER_BUTTON) || hits(LOWER_BUTTON))
    }

    pub fn package(&self) -> &'static str {
        match self {
            Self::Shade | Self::FullScreenNotice => SYSTEM_UI,
            Self::Permission => PERMISSION_CONTROLLER,
            Self::Error { .. } | Self::SavePassword => "android",
            Self::CredentialSheet => "com.android.credentialmanager",
            Self::PhotoPicker => "com.google.android.providers.media.module",
            Self::FilePicker => "com.google.android.documentsui",
        }
    }

    /// The dialog of an ANR cannot be cancelled.
    pub(super) fn is_dismissed_by_back(&self) -> bool {
        !matches!(self, Self::Error { is_anr: true, .. } | Self::FullScreenNotice)
    }
}

pub(super) fn keyboard_area(size: Size) -> Rect {
    Rect { top: size.height * 3 / 5, ..size.rect() }
}

pub(super) fn keyboard(size: Size) -> Arc<str> {
    let area = keyboard_area(size);
    window("com.android.inputmethod.latin", area, &[View::button("android:id/inputArea", "", area)])
}

pub(super) fn lock_screen(size: Size) -> Arc<str> {
    let at = |twentieths| cell(size, twentieths);
    let views = [
        View::label("com.android.systemui:id/keyguard_status_view", "9:00", at([2, 3, 18, 6])),
        View::label(
            "com.android.systemui:id/keyguard_indication_text",
            "Swipe up to open",
            at([2, 17, 18, 19]),
        ),
    ];
    window(SYSTEM_UI, size.rect(), &views)
}

impl Device {
    /// Does nothing while another overlay is up.
    pub fn cover(&mut self, overlay: Overlay) {
        self.transition(|device| {
            device.overlay.get_or_insert(overlay);
        });
    }

    pub fn uncover(&mut self, is_dismissed: impl FnOnce(&Overlay) -> bool) {
        self.transition(|device| drop(device.overlay.take_if(|overlay| is_dismissed(overlay))));
    }

    /// Whose window takes the input.
    pub fn active_package(&self) -> String {
        match &self.overlay {
            _ if self.is_locked => SYSTEM_UI.to_owned(),
            Some(overlay) => overlay.package().to_owned(),
            None => self.top_activity().package,
        }
    }

    pub fn sleep(&mut self) {
        (self.is_awake, self.is_locked) = (false, true);
    }
}
