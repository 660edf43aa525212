//! Commands that list, start, wait for and end processes.

use std::time::Duration;

use regex_lite::Regex;
use tapswarm_simulator::log::SYSTEM_SERVER_PID;
use tapswarm_simulator::system_screens::LAUNCHER;

use super::arguments::Options;
use super::dispatch::answer;
use super::reply::{Answer, Reply, done, say_lines};
use crate::android::{Device, SYSTEM_UI};
use crate::shell::Shell;

const SHELL_USER: &str = "shell";
const TERMINATED: u8 = 143;

struct Entry {
    pid: u32,
    user: &'static str,
    command_line: String,
}

impl Entry {
    fn name(&self) -> &str {
        self.command_line.split(' ').next().unwrap_or_default()
    }
}

fn table(device: &Device) -> Vec<Entry> {
    let system = [
        (1, "root", "init"),
        (SYSTEM_SERVER_PID, "system", "system_server"),
        (811, "u0_a98", SYSTEM_UI),
        (1304, "u0_a96", LAUNCHER),
    ];
    let app = device.app_pid.map(|pid| (pid, "u0_a154", device.app()));
    let own = device
        .processes
        .iter()
        .map(|process| (process.pid, SHELL_USER, process.arguments.join(" ")));
    (system.into_iter().chain(app))
        .map(|(pid, user, name)| (pid, user, name.to_owned()))
        .chain(own)
        .map(|(pid, user, command_line)| Entry { pid, user, command_line })
        .collect()
}

pub(super) fn ps(device: &Device, arguments: &[&str]) -> Answer {
    let entries = table(device);
    let row = |entry: &Entry, last: &str| {
        let Entry { user, pid, .. } = entry;
        format!("{user:<12} {pid:6}      1 14680064  98304 0                   0 S {last}")
    };
    let heading = "USER            PID   PPID      VSZ    RSS WCHAN            ADDR S NAME";
    if device.api_level() < 26 {
        // toolbox's ps lists everything, and takes what it does not know for a process's name.
        let listed = entries
            .iter()
            .filter(|entry| arguments.last().is_none_or(|name| *name == entry.name()));
        return say_lines(
            [heading.to_owned()].into_iter().chain(listed.map(|entry| row(entry, entry.name()))),
        );
    }
    let options = Options::parse("ps", "Aefo:w", arguments)?;
    let is_all = options.has('A') || options.has('e');
    let listed = entries.iter().filter(|entry| is_all || entry.user == SHELL_USER);
    let columns: Vec<_> =
        options.values('o').flat_map(|list| list.split(',')).map(str::to_uppercase).collect();
    if columns.is_empty() {
        let rows = listed.map(|entry| {
            row(entry, if options.has('f') { &entry.command_line } else { entry.name() })
        });
        return say_lines([heading.to_owned()].into_iter().chain(rows));
    }
    let mut lines = vec![columns.join(" ")];
    for entry in listed {
        let cell = |column: &String| match column.as_str() {
            "PID" => Ok(format!("{:5}", entry.pid)),
            "USER" => Ok(entry.user.to_owned()),
            "NAME" | "CMD" | "COMM" => Ok(entry.name().to_owned()),
            "ARGS" | "CMDLINE" => Ok(entry.command_line.clone()),
            _ => Err(Reply::error(1, format!("ps: bad -o '{column}'"))),
        };
        lines.push(columns.iter().map(cell).collect::<Result<Vec<_>, _>>()?.join(" "));
    }
    say_lines(lines)
}

/// Splits off `-9`, `-KILL` or `-s KILL`.
fn without_signal<'a>(arguments: &'a [&'a str]) -> (Option<&'a str>, &'a [&'a str]) {
    let is_signal = |word: &str| {
        word.strip_prefix('-').is_some_and(|name| name.starts_with(|c: char| !c.is_lowercase()))
    };
    match arguments {
        ["-s" | "-l", signal, rest @ ..] => (Some(signal), rest),
        [first, rest @ ..] if is_signal(first) => (Some(&first[1..]), rest),
        _ => (None, arguments),
    }
}

/// The shell user may signal its own processes alone.
fn signal(device: &mut Device, pid: u32, signal: Option<&str>) -> Result<(), &'static str> {
    match table(device).iter().find(|entry| entry.pid == pid) {
        None => return Err("No such process"),
        Some(entry) if entry.user != SHELL_USER => return Err("Operation not permitted"),
        Some(_) if signal == Some("0") => {}
        Some(_) => device.kill(pid),
    }
    Ok(())
}

pub(super) fn kill(device: &mut Device, arguments: &[&str]) -> Answer {
    let ((name, pids), mut reply) = (without_signal(arguments), Reply::default());
    if pids.is_empty() {
        reply.complain(
            "usage: kill [-s signame | -signum | -signame] { job | pid | pgrp } ...".into(),
        );
    }
    for pid in pids {
        let parsed = pid.parse().map_err(|_| "arguments must be jobs or process IDs");
        if let Err(problem) = parsed.and_then(|pid| signal(device, pid, name)) {
            reply.complain(format!("/system/bin/sh: kill: {pid}: {problem}"));
        }
    }
    Ok(reply)
}

/// killall, pgrep, pidof and pkill. `parent` is the command line of the shell that waits for it.
pub(super) fn search(
    device: &mut Device,
    name: &str,
    arguments: &[&str],
    parent: Option<&str>,
) -> Answer {
    let kills = name.contains("kill");
    let (signal_name, arguments) =
        if kills { without_signal(arguments) } else { (None, arguments) };
    let is_exact = matches!(name, "killall" | "pidof");
    let options = Options::parse(name, if is_exact { "qs" } else { "f" }, arguments)?;
    let pattern = (options.operands.first())
        .ok_or_else(|| Reply::error(1, format!("{name}: Needs 1 argument")))?;
    let regex = (!is_exact).then(|| Regex::new(pattern)).transpose();
    let regex = regex.map_err(|error| Reply::error(1, format!("{name}: bad regex: {error}")))?;
    let is_match = |entry: &Entry| match &regex {
        Some(regex) if options.has('f') => regex.is_match(&entry.command_line),
        Some(regex) => regex.is_match(entry.name()),
        None => options.operands.contains(&entry.name()),
    };
    let pids: Vec<_> = table(device).into_iter().filter(is_match).map(|entry| entry.pid).collect();
    let mut reply = Reply::status(pids.is_empty().into());
    if kills {
        for pid in pids {
            if let Err(problem) = signal(device, pid, signal_name) {
                reply.complain(format!("{name}: {pid}: {problem}"));
            }
        }
        // The pattern is part of the shell's own command line, and so it often matches that too.
        let shell =
            |command| Entry { pid: 0, user: SHELL_USER, command_line: format!("sh -c {command}") };
        if parent.is_some_and(|command| is_match(&shell(command))) {
            return Err(Reply { status: TERMINATED, is_fatal: true, ..reply });
        }
    } else if !pids.is_empty() {
        let pids: Vec<_> = pids.iter().map(u32::to_string).collect();
        reply = say_lines([pids.join(if is_exact { " " } else { "\n" })])?;
    }
    Ok(reply)
}

pub(super) async fn sh(shell: &Shell, arguments: &[&str]) -> Answer {
    let script = match arguments {
        ["-c", "", ..] => return done(),
        ["-c", script, ..] => (*script).to_owned(),
        [] => String::new(),
        [path, ..] => {
            let content = shell.phone.lock().files.read(path);
            let content =
                content.map_err(|error| Reply::error(127, format!("sh: {path}: {error}")))?;
            format!("{}\n", String::from_utf8_lossy(&content))
        }
    };
    let mut child = shell.clone();
    let positional = arguments.iter().skip(if arguments.first() == Some(&"-c") { 2 } else { 0 });
    child
        .variables
        .extend(positional.enumerate().map(|(at, word)| (at.to_string(), word.to_string())));
    Ok(Reply::status(child.session(&script, false).await))
}

fn seconds(name: &str, text: Option<&&str>) -> Result<Duration, Reply> {
    let text = text.copied().unwrap_or_default();
    let seconds = text.strip_suffix('s').unwrap_or(text).parse().ok();
    (seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()))
        .ok_or_else(|| Reply::error(1, format!("{name}: Not a number '{text}'")))
}

pub(super) async fn sleep(arguments: &[&str]) -> Answer {
    tokio::time::sleep(seconds("sleep", arguments.first())?).await;
    done()
}

pub(super) async fn timeout(shell: &Shell, arguments: &[&str]) -> Answer {
    let patience = seconds("timeout", arguments.first())?;
    let child = shell.nested().ok_or_else(|| Reply::error(125, "timeout: nested too deeply"))?;
    let ran = tokio::time::timeout(patience, answer(&child, &arguments[1..])).await;
    ran.unwrap_or(Err(Reply::status(124)))
}
