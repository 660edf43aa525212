//! `pm` and `cmd package`.

use tapswarm_simulator::system_screens::{BROWSER, LAUNCHER, short_name};

use super::arguments::Words;
use super::install;
use super::intent::Intent;
use super::reply::{Answer, Reply, done, say_lines};
use crate::android::{Device, NOUGAT, PERMISSION_CONTROLLER, SYSTEM_UI};
use crate::apk::{INSTALL_PERMISSION, RUNTIME_PERMISSIONS};
use crate::shell::Shell;

const SYSTEM_PACKAGES: [&str; 6] =
    ["android", LAUNCHER, "com.android.messaging", SYSTEM_UI, PERMISSION_CONTROLLER, BROWSER];

pub(super) async fn run(shell: &Shell, words: Words<'_>) -> Answer {
    match words.verb {
        "install" => install::at_once(shell, words).await,
        "install-write" => install::write(shell, words).await,
        _ => manage(&mut shell.phone.lock(), words),
    }
}

fn manage(device: &mut Device, mut words: Words<'_>) -> Answer {
    match (words.verb, words.api_level) {
        ("install-create", _) => install::create(device, words),
        ("install-commit" | "install-abandon", _) => install::finish(device, words),
        ("list", _) if words.next() == Some("packages") => list(device, words),
        ("path", _) => {
            words.skip_user();
            match paths(device, words.required()?) {
                paths if paths.is_empty() => Err(Reply::status(1)),
                paths => say_lines(paths.iter().map(|path| format!("package:{path}"))),
            }
        }
        // User 0 is in the background, and nothing shows of what happens to its copy of the app.
        ("clear" | "grant" | "revoke", _)
            if device.user() != "0" && !words.rest.starts_with(&["--user", device.user()]) =>
        {
            say_lines((words.verb == "clear").then_some("Success"))
        }
        ("clear", _) => {
            words.skip_user();
            let package = words.required()?;
            if paths(device, package).is_empty() {
                return Err(Reply::error(1, "Failed"));
            }
            device.clear_data(package);
            say_lines(["Success"])
        }
        ("uninstall", _) => match words.rest.last() {
            Some(package) if device.uninstall(package) => say_lines(["Success"]),
            _ => Err(Reply::refusal(1, "Failure [DELETE_FAILED_INTERNAL_ERROR]")),
        },
        ("grant" | "revoke", _) => permit(device, words),
        ("resolve-activity" | "query-activities", NOUGAT..) => resolve(device, words),
        (verb, _) => Err(Reply::unknown_command(verb)),
    }
}

/// The base APK comes first.
pub(super) fn paths(device: &Device, package: &str) -> Vec<String> {
    if SYSTEM_PACKAGES.contains(&package) {
        return vec![format!("/system/app/{package}/base.apk")];
    }
    let folder = Device::code_path(package);
    let files = device.files.list(&folder).unwrap_or_default();
    files.iter().map(|(name, _)| format!("{folder}/{name}")).collect()
}

fn list(device: &Device, mut words: Words<'_>) -> Answer {
    let mut options = Vec::new();
    while let Some(option) = words.option() {
        match option {
            "--user" => drop(words.required()?),
            "-3" | "-d" | "-e" | "-f" | "-s" | "-u" => options.push(option),
            _ => return Err(Reply::error(255, format!("Error: Unknown option: {option}"))),
        }
    }
    let (filter, has) = (words.next().unwrap_or_default(), |option| options.contains(&option));
    let system = SYSTEM_PACKAGES.into_iter().filter(|_| !has("-3"));
    let added = device.packages.iter().map(String::as_str).filter(|_| !has("-s"));
    let line = |name| match paths(device, name).first().filter(|_| has("-f")) {
        Some(path) => format!("package:{path}={name}"),
        None => format!("package:{name}"),
    };
    say_lines(system.chain(added).filter(|name| name.contains(filter) && !has("-d")).map(line))
}

fn permit(device: &mut Device, mut words: Words<'_>) -> Answer {
    words.skip_user();
    let (package, name) = (words.required()?, words.required()?);
    if paths(device, package).is_empty() {
        return Err(words.illegal(&format!("Unknown package: {package}")));
    }
    let refuse = |why| Err(words.exception(&format!("java.lang.SecurityException: {why}")));
    let requested = RUNTIME_PERMISSIONS.into_iter().find(|known| *known == name);
    if name == INSTALL_PERMISSION || words.api_level < 23 {
        return refuse(format!(
            "Permission {name} requested by {package} is not a changeable permission type"
        ));
    }
    let Some(permission) = requested.filter(|_| package == device.app()) else {
        return refuse(format!("Package {package} has not requested permission {name}"));
    };
    if words.verb == "grant" {
        device.granted.insert(permission);
    } else if device.granted.remove(permission) {
        device.end_app();
    }
    done()
}

fn resolve(device: &Device, mut words: Words<'_>) -> Answer {
    let intent = Intent::parse(&mut words, &["--brief", "--components"])?;
    let is_query = words.verb == "query-activities";
    let Some(found) = intent.resolve(device) else {
        return say_lines([if is_query { "No activities found" } else { "No activity found" }]);
    };
    if intent.switches.contains(&"--components") {
        return say_lines([short_name(&found)]);
    }
    let rank = "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false";
    let details = if intent.switches.contains(&"--brief") {
        format!("{rank}\n{}", short_name(&found))
    } else {
        format!("{rank}\nActivityInfo:\n  name={}\n  packageName={}", found.class, found.package)
    };
    if !is_query {
        return say_lines([details]);
    }
    say_lines([format!(
        "1 activities found:\n  Activity #0:\n    {}",
        details.replace('\n', "\n    ")
    )])
}
