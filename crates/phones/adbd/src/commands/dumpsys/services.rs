//! Finds a service, and holds the short reports.

use serde_json::json;
use tapswarm_core::{Component, Size};
use tapswarm_simulator::log::APP_UID;
use tapswarm_simulator::system_screens::short_name;

use super::{activity, window};
use crate::Fault;
use crate::android::{DENSITY, Device, KEYBOARD};
use crate::apk::{INSTALL_PERMISSION, RUNTIME_PERMISSIONS};
use crate::commands::intent::{LAUNCHER_CATEGORY, MAIN};
use crate::commands::package::paths;
use crate::commands::reply::{Answer, Reply, done, say, say_lines};

const SERVICES: &str =
    "activity battery display dropbox input_method package power tapswarm window";

pub(in crate::commands) fn run(device: &mut Device, arguments: &[&str]) -> Answer {
    let (["-t" | "-T", _, arguments @ ..] | arguments) = arguments;
    let Some((&service, rest)) = arguments.split_first().filter(|(first, _)| **first != "-l")
    else {
        let names = SERVICES.replace(' ', "\n  ");
        return say_lines([format!("Currently running services:\n  {names}")]);
    };
    let section = rest.first().copied();
    say(match service {
        "activity" => activity::report(device, section),
        "battery" => battery(device),
        "display" => display(device),
        "dropbox" => dropbox(device, rest),
        "input_method" => format!(
            "Current Input Method Manager state:\n  mCurMethodId={KEYBOARD}\n  \
             mShowRequested=false mShowExplicitlyRequested=false mShowForced=false mInputShown={}\n",
            device.shows_keyboard()
        ),
        "package" => {
            // Options such as `-f` come before the name.
            let name = rest.iter().find(|word| !word.starts_with('-'));
            package(device, name.unwrap_or(&device.app()))
        }
        "power" => power(device),
        "tapswarm" if section == Some("reset") => {
            device.reset_score();
            return done();
        }
        "tapswarm" => {
            format!("{}\n", json!({"totals": device.model().totals(), "score": device.score()}))
        }
        "window" => window::report(device, section),
        _ => return Err(Reply::error(0, format!("Can't find service: {service}"))),
    })
}

fn battery(device: &Device) -> String {
    let level = if device.faults.holds(Fault::LowBattery) { 4 } else { 87 };
    // The temperature is in tenths of a degree, and health 3 means overheated.
    let (temperature, health) = if device.faults.holds(Fault::Hot) { (520, 3) } else { (291, 2) };
    format!(
        "Current Battery Service state:\n  AC powered: false\n  USB powered: true\n  \
         Wireless powered: false\n  status: 2\n  health: {health}\n  present: true\n  \
         level: {level}\n  scale: 100\n  voltage: 4131\n  temperature: {temperature}\n  \
         technology: Li-ion\n"
    )
}

fn display(device: &Device) -> String {
    let Size { width, height } = device.image.display;
    let state = if device.is_awake { "ON" } else { "OFF" };
    format!(
        "DISPLAY MANAGER (dumpsys display)\n  mViewports=[DisplayViewport{{type=INTERNAL, valid=true, \
         displayId=0, orientation=0, logicalFrame=Rect(0, 0 - {width}, {height}), \
         deviceWidth={width}, deviceHeight={height}}}]\n\nDisplay Devices: size=1\n  \
         DisplayDeviceInfo{{\"Built-in Screen\": {width} x {height}, density {DENSITY}, rotation 0, \
         state {state}}}\n\nDisplay Power State:\n  mScreenState={state}\n"
    )
}

fn power(device: &Device) -> String {
    let (wakefulness, state) = if device.is_awake { ("Awake", "ON") } else { ("Asleep", "OFF") };
    format!(
        "POWER MANAGER (dumpsys power)\n\nPower Manager State:\n  mWakefulness={wakefulness}\n  \
         mIsPowered=true\n  mHoldingDisplaySuspendBlocker={}\n\nDisplay Power: state={state}\n",
        device.is_awake
    )
}

fn dropbox(device: &Device, arguments: &[&str]) -> String {
    let (options, terms): (Vec<&str>, Vec<&str>) =
        arguments.iter().partition(|argument| argument.starts_with('-'));
    let mut text =
        format!("Drop box contents: {} entries\nMax entries: 1000\n", device.dropbox.len());
    if !terms.is_empty() {
        text += &format!("Searching for: {}\n", terms.join(" "));
    }
    let mut entries = String::new();
    for entry in &device.dropbox {
        let time = entry.time.strftime("%Y-%m-%d %H:%M:%S").to_string();
        if !terms.iter().all(|term| time.contains(term) || *term == entry.tag) {
            continue;
        }
        entries += &if options.contains(&"--print") || options.contains(&"-p") {
            entry.printed()
        } else {
            format!("{time} {} (text, {} bytes)\n", entry.tag, entry.text.len())
        };
    }
    format!("{text}\n{}", if entries.is_empty() { "(No entries found.)\n" } else { &entries })
}

fn package(device: &Device, name: &str) -> String {
    if !device.packages.contains(name) {
        return format!("Dexopt state:\n  Unable to find package: {name}\n");
    }
    let split =
        |path: &String| Some(path.rsplit_once("/split_")?.1.strip_suffix(".apk")?.to_owned());
    let splits: String =
        paths(device, name).iter().filter_map(split).map(|part| format!(", {part}")).collect();
    let description = format!(
        "Packages:\n  Package [{name}] ({}):\n    userId={APP_UID}\n    codePath={}\n    \
         versionCode=1 minSdk=21 targetSdk=33\n    versionName=1.0\n    splits=[base{splits}]\n    \
         firstInstallTime=2025-01-01 09:00:00\n    lastUpdateTime=2025-01-01 09:00:00\n    \
         pkgFlags=[ HAS_CODE ALLOW_CLEAR_USER_DATA ]\n",
        activity::identity("package", name),
        Device::code_path(name),
    );
    if name != device.app() {
        return description;
    }
    let class = device.model().launcher_activity().to_owned();
    let launcher = short_name(&Component { package: name.to_owned(), class });
    let mut text = format!(
        "Activity Resolver Table:\n  Non-Data Actions:\n      {MAIN}:\n        \
         {} {launcher} filter {}\n          Action: \"{MAIN}\"\n          \
         Category: \"{LAUNCHER_CATEGORY}\"\n\n{description}",
        activity::identity("component", &launcher),
        activity::identity("filter", &launcher),
    );
    let requested = format!("{}\n      {INSTALL_PERMISSION}", RUNTIME_PERMISSIONS.join("\n      "));
    if device.api_level() < 23 {
        return format!("{text}    grantedPermissions:\n      {requested}\n");
    }
    text += &format!(
        "    requested permissions:\n      {requested}\n    install permissions:\n      \
         {INSTALL_PERMISSION}: granted=true\n    User {}: installed=true hidden=false stopped={} \
         enabled=0\n      runtime permissions:\n",
        device.user(),
        device.app_pid.is_none(),
    );
    for permission in RUNTIME_PERMISSIONS {
        let is_granted = device.granted.contains(permission);
        // Older releases leave out what was never granted.
        if is_granted || device.api_level() >= 29 {
            text += &format!("        {permission}: granted={is_granted}\n");
        }
    }
    text
}
