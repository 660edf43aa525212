//! What a phone shows besides the model's app.

use std::fmt::Write;
use std::sync::Arc;

use quick_xml::escape::escape;
use tapswarm_core::{Component, Rect, Size};

use crate::AppModel;
use crate::machine::Front;

pub const LAUNCHER: &str = "com.android.launcher3";
pub const LAUNCHER_ACTIVITY: &str = "com.android.launcher3.uioverrides.QuickstepLauncher";
pub const BROWSER: &str = "org.chromium.webview_shell";
pub const BROWSER_ACTIVITY: &str = "org.chromium.webview_shell.WebViewBrowserActivity";
pub const XML_DECLARATION: &str = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>";

/// Buttons are clickable.
pub struct View<'v> {
    pub class: &'v str,
    pub id: &'v str,
    pub text: &'v str,
    pub bounds: Rect,
    pub inside: &'v [View<'v>],
}

impl<'v> View<'v> {
    pub fn label(id: &'v str, text: &'v str, bounds: Rect) -> Self {
        Self { class: "TextView", id, text, bounds, inside: &[] }
    }

    pub fn button(id: &'v str, text: &'v str, bounds: Rect) -> Self {
        Self { class: "Button", id, text, bounds, inside: &[] }
    }
}

/// A dump of one window, as `uiautomator dump` writes it.
pub fn window(package: &str, bounds: Rect, views: &[View<'_>]) -> Arc<str> {
    let mut xml = format!(r#"{XML_DECLARATION}<hierarchy rotation="0">"#);
    let root = View { class: "FrameLayout", id: "", text: "", bounds, inside: views };
    write_view(&mut xml, package, 0, &root);
    (xml + "</hierarchy>").into()
}

fn write_view(xml: &mut String, package: &str, index: usize, view: &View<'_>) {
    let View { class, id, text, bounds: Rect { left, top, right, bottom }, inside } = view;
    let (text, clickable) = (escape(*text), *class == "Button");
    let _ = write!(
        xml,
        "<node index=\"{index}\" text=\"{text}\" resource-id=\"{id}\" \
         class=\"android.widget.{class}\" package=\"{package}\" content-desc=\"\" \
         checkable=\"false\" checked=\"false\" clickable=\"{clickable}\" enabled=\"true\" \
         focusable=\"{clickable}\" focused=\"false\" scrollable=\"false\" \
         long-clickable=\"false\" password=\"false\" selected=\"false\" \
         bounds=\"[{left},{top}][{right},{bottom}]\""
    );
    if inside.is_empty() {
        return xml.push_str(" />");
    }
    xml.push('>');
    inside.iter().enumerate().for_each(|(index, inner)| write_view(xml, package, index, inner));
    xml.push_str("</node>");
}

/// A rectangle given in twentieths of the display.
pub fn cell(size: Size, [left, top, right, bottom]: [i32; 4]) -> Rect {
    let (across, down) = (size.width / 20, size.height / 20);
    Rect::new(left * across, top * down, right * across, bottom * down)
}

/// The launcher and the other app, at one model's size.
pub struct SystemScreens {
    launcher: Arc<str>,
    browser: Arc<str>,
}

impl SystemScreens {
    pub fn new(size: Size) -> Self {
        let at = |twentieths| cell(size, twentieths);
        let launcher = [
            View::label("com.android.launcher3:id/clock", "Home screen", at([2, 2, 18, 4])),
            View::button("", "Phone", at([1, 17, 6, 19])),
            View::button("", "Messages", at([7, 17, 13, 19])),
            View::button("", "Camera", at([14, 17, 19, 19])),
        ];
        let browser = [
            View::label(
                "org.chromium.webview_shell:id/url_field",
                "example.org",
                at([1, 1, 15, 3]),
            ),
            View::button("org.chromium.webview_shell:id/load", "Go", at([16, 1, 19, 3])),
            View::label("", "Another app is in front", at([1, 8, 19, 10])),
        ];
        Self {
            launcher: window(LAUNCHER, size.rect(), &launcher),
            browser: window(BROWSER, size.rect(), &browser),
        }
    }

    pub fn dump(&self, front: &Front) -> Arc<str> {
        Arc::clone(match front {
            Front::Launcher => &self.launcher,
            Front::Foreign => &self.browser,
            Front::App { dump, .. } => dump,
        })
    }
}

pub fn resumed_activity(model: &AppModel, front: &Front) -> Component {
    let (package, class) = match front {
        Front::Launcher => (LAUNCHER, LAUNCHER_ACTIVITY),
        Front::Foreign => (BROWSER, BROWSER_ACTIVITY),
        Front::App { screen, .. } => (model.package().as_str(), &*model.screen(*screen).activity),
    };
    Component { package: package.to_owned(), class: class.to_owned() }
}

/// Android's `package/.Name` notation.
pub fn short_name(Component { package, class }: &Component) -> String {
    let inside = class.strip_prefix(package.as_str()).filter(|rest| rest.starts_with('.'));
    format!("{package}/{}", inside.unwrap_or(class))
}
