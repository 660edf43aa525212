//! `ps`

/// What each tool that takes UiAutomation leaves in the process list, most particular first.
const HOLDERS: [(&str, &str); 8] = [
    ("com.wetest.uia2", "another uiautomator2 agent"),
    ("io.appium.uiautomator2", "Appium's UiAutomator2 server"),
    ("dev.mobile.maestro", "Maestro's driver"),
    ("com.github.uiautomator", "uiautomator2's ATX app"),
    ("com.android.commands.monkey", "Monkey or Fastbot"),
    ("mobilecli", "mobilecli's agent"),
    (" instrument ", "an instrumentation test"),
    ("uiautomator", "a uiautomator command"),
];

pub(crate) fn automation_holder(processes: &str) -> &'static str {
    let holder = HOLDERS.into_iter().find(|(trace, _)| processes.contains(trace));
    holder.map_or("Appium, Maestro, uiautomator2 or an instrumentation test", |(_, name)| name)
}
