//! `dumpsys window`.

use tapswarm_core::Size;

use super::activity::{identity, record};
use crate::android::{DENSITY, Device, Overlay};

/// Android 10 moved the focus from the list of windows to the display.
const FOCUS_ON_DISPLAY: u32 = 29;

fn window(title: &str) -> String {
    format!("Window{{{} u0 {title}}}", identity("window", title))
}

fn focused_title(device: &Device) -> String {
    let shade = if device.api_level() >= 30 { "NotificationShade" } else { "StatusBar" };
    match &device.overlay {
        _ if device.is_locked => shade.to_owned(),
        Some(Overlay::Shade) => shade.to_owned(),
        Some(Overlay::Error { package, is_anr: true }) => {
            format!("Application Not Responding: {package}")
        }
        Some(Overlay::Error { package, .. }) => format!("Application Error: {package}"),
        Some(Overlay::Permission) | None => device.top_activity().to_string(),
        Some(other) => other.package().to_owned(),
    }
}

pub(super) fn focus(device: &Device) -> String {
    let app = match device.api_level() {
        30.. => record(device),
        _ => format!("AppWindowToken{{a7c3f10 token=Token{{5d21b9e {}}}}}", record(device)),
    };
    format!("  mCurrentFocus={}\n  mFocusedApp={app}", window(&focused_title(device)))
}

pub(super) fn report(device: &Device, section: Option<&str>) -> String {
    match section {
        None | Some("-a") => [policy(device), displays(device), windows(device)].join("\n"),
        Some("p" | "policy") => policy(device),
        Some("d" | "displays") => displays(device),
        Some("w" | "windows") => windows(device),
        Some(other) => {
            format!("Bad window command, or no windows match: {other}\nUse -h for help.\n")
        }
    }
}

fn policy(device: &Device) -> String {
    let (is_locked, is_awake) = (device.is_locked, device.is_awake);
    let lock = match device.api_level() {
        ..26 => format!(
            "    mShowingLockscreen={is_locked} mShowingDream=false mDreamingLockscreen={is_locked}\n"
        ),
        26..FOCUS_ON_DISPLAY => {
            format!("    mShowingDream=false mDreamingLockscreen={is_locked}\n")
        }
        _ => String::new(),
    };
    let screen = if is_awake { "ON" } else { "OFF" };
    format!(
        "WINDOW MANAGER POLICY STATE (dumpsys window policy)\n{lock}    KeyguardServiceDelegate\n      \
         showing={is_locked}\n      occluded=false\n      secure=false\n      \
         screenState=SCREEN_STATE_{screen}\n      KeyguardStateMonitor\n        mIsShowing={is_locked}\n"
    )
}

fn displays(device: &Device) -> String {
    let (Size { width, height }, is_locked) = (device.image.display, device.is_locked);
    let mut text = format!(
        "WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)\n  Display: mDisplayId=0\n    \
         init={width}x{height} {DENSITY}dpi cur={width}x{height} app={width}x{}\n",
        device.model().size.height,
    );
    if device.api_level() >= FOCUS_ON_DISPLAY {
        let keyguard =
            if device.api_level() >= 30 { "isKeyguardShowing" } else { "isStatusBarKeyguard" };
        text += &format!(
            "{}\n  DisplayPolicy\n    mAwake={awake} mScreenOnEarly={awake} mScreenOnFully={awake}\n    \
             {keyguard}={is_locked}\n    mShowingDream=false mDreamingLockscreen={is_locked}\n  \
             DisplayRotation\n    mRotation=0\n",
            focus(device),
            awake = device.is_awake,
        );
    }
    text
}

fn windows(device: &Device) -> String {
    let mut titles = ["NavigationBar0", "StatusBar"].map(str::to_owned).to_vec();
    titles.extend([focused_title(device), device.top_activity().to_string()]);
    titles.dedup();
    let mut text = "WINDOW MANAGER WINDOWS (dumpsys window windows)\n".to_owned();
    for (index, title) in titles.iter().enumerate() {
        let details = "mDisplayId=0\n    mHasSurface=true\n    isOnScreen=true\n    isVisible=true";
        text += &format!("  Window #{index} {}:\n    {details}\n", window(title));
    }
    if device.api_level() < FOCUS_ON_DISPLAY {
        text += &format!("\n{}\n", focus(device));
    }
    text
}
