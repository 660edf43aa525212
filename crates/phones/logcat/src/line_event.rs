//! Lines that say all they have to say by themselves.

use tapswarm_core::Component;

use crate::record::{Record, Reporter};
use crate::text::{between, number_after};
use crate::{anr, java, native};

/// The kernel keeps only this many bytes of a thread's name.
const CUT_NAME_BYTES: usize = 15;

pub(crate) enum LineEvent<'a> {
    Crash(Record),
    Resumed(Component),
    Started { process: &'a str, pid: u32 },
    Died { process: &'a str, pid: u32, is_event: bool },
}

/// `tag` is empty where the format has none.
pub(crate) fn notice<'a>(tag: &str, pid: Option<u32>, message: &'a str) -> Option<LineEvent<'a>> {
    let text = message.trim_start();
    match tag {
        "libc" => fatal_signal(pid, text),
        "ActivityManager" | "ActivityTaskManager" => activity_manager(text),
        "" => fatal_signal(pid, text).or_else(|| activity_manager(text)),
        _ => event(tag.strip_prefix("am_").or_else(|| tag.strip_prefix("wm_"))?, text),
    }
}

fn fatal_signal<'a>(writer: Option<u32>, text: &str) -> Option<LineEvent<'a>> {
    if !text.starts_with("Fatal signal ") {
        return None;
    }
    let pid = number_after(text, ", pid ").or(writer);
    let tid = number_after(text, " tid ").or_else(|| number_after(text, " thread "));
    let names_process = text.contains(", pid ") || (pid.is_some() && tid == pid);
    let name = text.rsplit_once(" (").and_then(|(_, name)| name.strip_suffix(')'));
    let process = name.filter(|name| names_process && name.len() != CUT_NAME_BYTES);
    Some(LineEvent::Crash(Record {
        reporter: Reporter::Signal,
        pid,
        process: process.unwrap_or_default().to_owned(),
        is_full: false,
        finding: native::finding(text, "")?,
    }))
}

fn activity_manager(text: &str) -> Option<LineEvent<'_>> {
    if let Some(rest) = text.strip_prefix("Displayed ") {
        return Component::parse(rest.split([' ', ':']).next()?).map(LineEvent::Resumed);
    }
    if let Some(rest) = text.strip_prefix("Start proc ") {
        let name = rest.split([' ', '/']).next()?;
        let modern = name.split_once(':').and_then(|(pid, name)| Some((pid.parse().ok()?, name)));
        let (pid, process) = modern.or_else(|| Some((number_after(rest, " pid=")?, name)))?;
        return Some(LineEvent::Started { process, pid });
    }
    let rest = text.strip_prefix("Process ").filter(|rest| rest.contains(") has died"))?;
    let pid = between(rest, "(pid ", ")")?.parse().ok()?;
    Some(LineEvent::Died { process: rest.split(' ').next()?, pid, is_event: false })
}

/// A record of the events buffer: `[field,field,...]`. Its texts can hold commas and line breaks.
fn event<'a>(name: &str, text: &'a str) -> Option<LineEvent<'a>> {
    let fields = text.strip_prefix('[')?;
    let mut rest = fields.strip_suffix(']').unwrap_or(fields);
    let mut numbers = Vec::new();
    while let Some((first, others)) = rest.split_once(',')
        && let Ok(number) = first.parse::<u32>()
    {
        numbers.push(number);
        rest = others;
    }
    let (subject, details) = rest.split_once(',').unwrap_or((rest, ""));
    // The user's id comes before the pid, except in `am_crash` and before Android 4.2.
    let pid =
        if name == "crash" { numbers.iter().max() } else { numbers.get(1).or(numbers.first()) };
    let pid = pid.copied();
    let after_flags = details.split_once(',').map(|(_, rest)| rest);
    let (pid, finding) = match name {
        "set_resumed_activity" | "resume_activity" | "restart_activity" | "focused_activity" => {
            return Component::parse(subject).map(LineEvent::Resumed);
        }
        "proc_start" => return Some(LineEvent::Started { process: subject, pid: pid? }),
        "proc_died" => {
            return Some(LineEvent::Died { process: subject, pid: pid?, is_event: true });
        }
        "anr" => {
            let reason = after_flags?;
            (Some(pid?), anr::finding(reason, "", &format!("ANR in {subject}\nReason: {reason}")))
        }
        "crash" => {
            let (class, rest) = after_flags?.split_once(',')?;
            let (message, source) = message_and_source(rest);
            if class == "Native crash" {
                // The pid is the activity manager's own here.
                (None, native::from_description(message, &format!("{class}: {message}")))
            } else {
                let mut finding =
                    java::without_frames(class, message, &format!("{class}: {message}"));
                for traits in finding.former_traits.iter_mut().chain([&mut finding.traits]) {
                    traits.extend(source.map(|(file, _)| file.to_owned()));
                }
                finding.location = source.map(|(file, line)| format!("{file}:{line}"));
                (Some(pid?), finding)
            }
        }
        _ => return None,
    };
    let process = if subject == "unknown" { "" } else { subject }.to_owned();
    Some(LineEvent::Crash(Record {
        reporter: Reporter::Event,
        pid,
        process,
        is_full: false,
        finding,
    }))
}

/// `message,file,line`, and from Android 14 on one more number.
fn message_and_source(text: &str) -> (&str, Option<(&str, &str)>) {
    let (mut rest, mut line) = (text, None);
    while let Some((before, last)) = rest.rsplit_once(',') {
        if last.parse::<i32>().is_err() {
            let message = if before == "NULL" { "" } else { before };
            return line.map_or((text, None), |line| (message, Some((last, line))));
        }
        (rest, line) = (before, Some(last));
    }
    (text, None)
}
