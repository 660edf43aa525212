//! `am` and `monkey`.

use tapswarm_simulator::system_screens::{LAUNCHER, short_name};

use super::arguments::Words;
use super::intent::{CLEAR_TASK, Intent, LAUNCHER_CATEGORY};
use super::reply::{Answer, Reply, done, say, say_lines};
use crate::android::{Device, Overlay, Start};

pub(super) fn am(device: &mut Device, mut words: Words<'_>) -> Answer {
    match words.verb {
        "start" | "start-activity" => return start(device, words),
        "broadcast" => {
            let intent = Intent::parse(&mut words, &[])?;
            if intent.action == Some("android.intent.action.CLOSE_SYSTEM_DIALOGS") {
                device.uncover(|overlay| *overlay != Overlay::Permission);
            }
            if intent.action == Some("tapswarm.DUMP_COVERAGE") {
                device.save_coverage();
            }
            return say_lines([
                &format!("Broadcasting: {intent}"),
                "Broadcast completed: result=0",
            ]);
        }
        "force-stop" => {
            words.skip_user();
            device.force_stop(words.required()?);
        }
        "kill" => {
            words.skip_user();
            // Only an app in the background is safe to kill.
            if words.required()? == device.app() && device.top_activity().package == LAUNCHER {
                device.end_app();
            }
        }
        "get-current-user" => return say_lines([device.user()]),
        verb => return Err(Reply::unknown_command(verb)),
    }
    done()
}

fn start(device: &mut Device, mut words: Words<'_>) -> Answer {
    let intent = Intent::parse(&mut words, &["-W", "-S"])?;
    let mut lines = Vec::new();
    if let Some(component) = intent.component.as_ref().filter(|_| intent.switches.contains(&"-S")) {
        lines.push(format!("Stopping: {}", component.package));
        device.force_stop(&component.package);
    }
    lines.push(format!("Starting: {intent}"));
    if let Some(link) =
        intent.data.filter(|link| device.has_app() && device.model().links.contains_key(*link))
    {
        device.open_link(link);
        return say_lines(lines);
    }
    let fail = |failure| Err(Reply { stdout: (lines.join("\n") + "\n").into(), ..failure });
    // An implicit start needs a filter with the DEFAULT category, which a launcher entry lacks.
    let implicit = || intent.resolve(device).filter(|found| found.package == LAUNCHER);
    let Some(target) = intent.component.clone().or_else(implicit) else {
        return fail(Reply::error(
            0,
            format!("Error: Activity not started, unable to resolve {intent}"),
        ));
    };
    let is_declared = device.has_app()
        && target.package == device.app()
        && device.model().activities.contains(&target.class);
    let start = if target.package == LAUNCHER {
        device.go_home();
        Start::Hot
    } else if !is_declared {
        let missing = format!("Error type 3\nError: Activity class {{{target}}} does not exist.");
        return fail(Reply::error(0, missing));
    } else if target.class != device.model().launcher_activity() {
        return fail(words.exception(&format!(
            "java.lang.SecurityException: Permission Denial: starting {intent} from null \
             (pid=2000, uid=2000) not exported from uid 10154"
        )));
    } else {
        device.start_app(intent.flags & CLEAR_TASK != 0)
    };
    if intent.switches.contains(&"-W") {
        lines.push("Status: ok".to_owned());
        let state = format!("LaunchState: {}", format!("{start:?}").to_uppercase());
        lines.extend((words.api_level >= 29).then_some(state));
        lines.push(format!("Activity: {}", short_name(&device.top_activity())));
        lines.extend(["TotalTime: 412", "WaitTime: 420", "Complete"].map(str::to_owned));
    }
    let warning = "Warning: Activity not started, its current task has been brought to the front\n";
    Ok(Reply { stderr: if start == Start::Hot { warning } else { "" }.into(), ..say_lines(lines)? })
}

/// The app has one private file, which holds its coverage.
pub(super) fn run_as(device: &mut Device, arguments: &[&str]) -> Answer {
    let is_there = !device.coverage_file.is_empty();
    match *arguments {
        [package, ..] if package != device.app() || !device.has_app() => {
            Err(Reply::error(1, format!("run-as: unknown package: {package}")))
        }
        [_, "cat", "files/tapswarm.exec"] if is_there => say(device.coverage_file.clone()),
        [_, "rm", "files/tapswarm.exec"] if is_there => {
            device.coverage_file.clear();
            done()
        }
        [_, tool @ ("cat" | "rm"), path] => {
            Err(Reply::error(1, format!("{tool}: {path}: No such file or directory")))
        }
        _ => Err(Reply::error(1, "run-as: only cat and rm are simulated")),
    }
}

/// The monkey's first event starts the app. It sends no others here.
pub(super) fn monkey(device: &mut Device, arguments: &[&str]) -> Answer {
    let mut words = Words { verb: "monkey", rest: arguments, api_level: device.api_level() };
    let (mut packages, mut categories) = (Vec::new(), Vec::new());
    while let Some(option) = words.option() {
        match option {
            "-p" => packages.extend(words.next()),
            "-c" => categories.extend(words.next()),
            "-s" | "--throttle" => drop(words.next()),
            _ if option.starts_with("--pct-") => drop(words.next()),
            _ if option == "-v" || option.starts_with("--ignore-") => {}
            _ => return Err(Reply::error(255, format!("** Error: Unknown option: {option}"))),
        }
    }
    let count: u32 = (words.next().and_then(|count| count.parse().ok()))
        .ok_or_else(|| Reply::error(255, "** Error: Count not specified"))?;
    let allows = |names: &[&str], name| names.is_empty() || names.contains(&name);
    if !(device.has_app()
        && allows(&packages, device.app())
        && allows(&categories, LAUNCHER_CATEGORY))
    {
        return Err(Reply::refusal(252, "** No activities found to run, monkey aborted."));
    }
    if count > 0 {
        device.start_app(false);
    }
    say_lines([
        format!("Events injected: {}", count.min(1)),
        "## Network stats: elapsed time=21ms (0ms mobile, 0ms wifi, 21ms not connected)".to_owned(),
    ])
}
