//! `dumpsys activity`.

use tapswarm_core::Hasher;
use tapswarm_simulator::system_screens::{LAUNCHER, short_name};

use super::window::focus;
use crate::android::Device;

/// The identity that Java prints for an object.
pub(super) fn identity(kind: &str, name: &str) -> String {
    format!("{:x}", Hasher::new("identity").text(kind).text(name).finish() >> 36)
}

fn task(device: &Device) -> u32 {
    if device.top_activity().package == LAUNCHER { 4 } else { 12 }
}

pub(super) fn record(device: &Device) -> String {
    let name = short_name(&device.top_activity());
    // Android 13 closes the brace twice.
    let stray = if device.api_level() == 33 { "}" } else { "" };
    format!("ActivityRecord{{{} u0 {name}{stray} t{}}}", identity("activity", &name), task(device))
}

pub(super) fn report(device: &Device, section: Option<&str>) -> String {
    match section {
        None | Some("a" | "activities") => activities(device),
        Some("p" | "processes") => format!(
            "ACTIVITY MANAGER RUNNING PROCESSES (dumpsys activity processes)\n  \
             mHomeProcess: ProcessRecord{{{} 1304:{LAUNCHER}/u0a96}}\n",
            identity("process", LAUNCHER)
        ),
        Some("top") => top(device),
        Some(other) => {
            format!("Bad activity command, or no activities match: {other}\nUse -h for help.\n")
        }
    }
}

fn top(device: &Device) -> String {
    let activity = device.top_activity();
    let (package, name) = (&activity.package, short_name(&activity));
    let pid = device.app_pid.filter(|_| package == device.app()).unwrap_or(1304);
    format!(
        "TASK {package} id={} userId=0\n  ACTIVITY {name} {} pid={pid}\n    \
         Local Activity {} State:\n      mResumed={} mStopped={} mFinished=false\n",
        task(device),
        identity("activity", &name),
        identity("instance", &name),
        !device.is_locked,
        device.is_locked,
    )
}

fn activities(device: &Device) -> String {
    let (api_level, record, is_locked) = (device.api_level(), record(device), device.is_locked);
    let (package, task) = (device.top_activity().package, task(device));
    let id = identity("task", &package);
    // Nothing is resumed behind the lock screen.
    let resumed = |is_printed: bool, label: &str| {
        (is_printed && !is_locked).then(|| format!("{label}{record}"))
    };
    let lines = [
        Some("ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)".to_owned()),
        Some("Display #0 (activities from top to bottom):".to_owned()),
        Some(match api_level {
            30.. => format!(
                "  * Task{{{id} #{task} type=standard A={package} U=0 mode=fullscreen sz=1}}"
            ),
            _ => format!("    * TaskRecord{{{id} #{task} A={package} U=0 StackId=1 sz=1}}"),
        }),
        is_locked.then(|| format!("    mLastPausedActivity: {record}")),
        Some(format!("    isSleeping={is_locked}")),
        resumed(api_level >= 32, "    topResumedActivity="),
        Some(format!("    * Hist {}#0: {record}", if api_level >= 33 { " " } else { "" })),
        Some(format!("      packageName={package} processName={package}")),
        Some(format!(
            "      state={} finishing=false",
            if is_locked { "STOPPED" } else { "RESUMED" }
        )),
        resumed(api_level < 32, "    mResumedActivity: "),
        resumed(api_level >= 26, "\n  ResumedActivity: "),
        (api_level < 26).then(|| format!("\n  mFocusedActivity: {record}")),
        (api_level >= 31).then(|| focus(device)),
        (api_level >= 26)
            .then(|| format!("  KeyguardController:\n    mKeyguardShowing={is_locked}")),
    ];
    lines.into_iter().flatten().map(|line| line + "\n").collect()
}
