//! Small commands that read and set the state of the system.

use jiff::tz::TimeZone;
use tapswarm_simulator::log::Buffer;

use super::arguments::{Options, Words};
use super::reply::{Answer, Reply, done, say_lines};
use crate::android::{DENSITY, Device, KEYBOARD, Overlay};

const MAX_SETTINGS: usize = 1000;
const MAX_SETTING_BYTES: usize = 32 << 10;

pub(super) fn getprop(device: &Device, arguments: &[&str]) -> Answer {
    let properties = device.properties();
    let Some(name) = arguments.first() else {
        return say_lines(properties.iter().map(|(name, value)| format!("[{name}]: [{value}]")));
    };
    say_lines([properties.get(name).map_or(*arguments.get(1).unwrap_or(&""), String::as_str)])
}

pub(super) fn date(device: &Device, arguments: &[&str]) -> Answer {
    let format = match Options::parse("date", "u", arguments)?.operands[..] {
        [] => "%a %b %e %H:%M:%S UTC %Y",
        [format] if format.starts_with('+') => &format[1..],
        _ => return Err(Reply::error(1, "date: cannot set date: Operation not permitted")),
    };
    // Before Android 8, date left the format to the C library, which has no nanoseconds.
    let format = if device.api_level() < 26 { format.replace("%N", "N") } else { format.into() };
    let text = jiff::fmt::strtime::format(&format, &device.now().to_zoned_datetime(TimeZone::UTC));
    say_lines([text.map_err(|_| Reply::error(1, format!("date: bad format '{format}'")))?])
}

pub(super) fn log(device: &mut Device, arguments: &[&str]) -> Answer {
    let options = Options::parse("log", "p:t:", arguments)?;
    let priority = options.value('p').and_then(|name| name.to_uppercase().chars().next());
    let priority = priority.filter(|letter| "VDIWEF".contains(*letter)).unwrap_or('I');
    let (pid, tag) = (device.new_pid(), options.value('t').unwrap_or("log"));
    device.write_log(Buffer::Main, pid, priority, tag, &options.operands.join(" "));
    done()
}

pub(super) fn settings(device: &mut Device, mut words: Words<'_>) -> Answer {
    if let ("--user", [_, rest @ ..]) = (words.verb, words.rest) {
        words = Words::new(rest, words.api_level);
    }
    words.skip_user();
    let space = words.next().unwrap_or_default();
    if !matches!(space, "system" | "secure" | "global") {
        return Err(Reply::error(255, format!("Invalid namespace '{space}'")));
    }
    let key = |name: &str| (space.to_owned(), name.to_owned());
    match (words.verb, words.rest) {
        ("get", [name]) => {
            say_lines([device.settings.get(&key(name)).map_or("null", |value| value)])
        }
        ("put", [name, value]) => {
            if device.settings.len() >= MAX_SETTINGS || name.len() + value.len() > MAX_SETTING_BYTES
            {
                return Err(words.illegal("the setting is too long, or one too many"));
            }
            device.settings.insert(key(name), (*value).to_owned());
            done()
        }
        ("delete", [name]) => {
            let rows = u8::from(device.settings.remove(&key(name)).is_some());
            say_lines([format!("Deleted {rows} rows")])
        }
        ("list", []) => {
            let inside = device.settings.iter().filter(|((of, _), _)| of == space);
            say_lines(inside.map(|((_, name), value)| format!("{name}={value}")))
        }
        _ => Err(Reply::error(255, "Bad arguments")),
    }
}

pub(super) fn svc(device: &mut Device, arguments: &[&str]) -> Answer {
    let plugs = match arguments {
        ["power", "stayon", "false"] => "0",
        ["power", "stayon", "ac"] => "1",
        ["power", "stayon", "usb"] => "2",
        ["power", "stayon", "true"] => "7",
        _ => return Err(Reply::error(0, "usage: svc power stayon [true|false|usb|ac|wireless]")),
    };
    device.is_awake |= plugs != "0";
    device.settings.insert(("global".into(), "stay_on_while_plugged_in".into()), plugs.into());
    done()
}

pub(super) fn wm(device: &mut Device, words: Words<'_>) -> Answer {
    let display = device.image.display;
    match (words.verb, words.rest) {
        ("size", []) => say_lines([format!("Physical size: {}x{}", display.width, display.height)]),
        ("density", []) => say_lines([format!("Physical density: {DENSITY}")]),
        ("size" | "density", ["reset"]) => done(),
        ("size" | "density", _) => Err(words.illegal("a simulated display keeps its size")),
        ("dismiss-keyguard", _) if words.api_level >= 23 => {
            device.is_locked &= !device.is_awake;
            done()
        }
        (verb, _) => Err(Reply::unknown_command(verb)),
    }
}

pub(super) fn statusbar(device: &mut Device, words: Words<'_>) -> Answer {
    match words.verb {
        "expand-notifications" | "expand-settings" => device.cover(Overlay::Shade),
        "collapse" => device.uncover(|overlay| *overlay == Overlay::Shade),
        verb => return Err(Reply::unknown_command(verb)),
    }
    done()
}

/// A call's number is its method's place in `IStatusBarService.aidl`.
pub(super) fn service(device: &mut Device, arguments: &[&str]) -> Answer {
    match arguments {
        ["call", "statusbar", "1"] => device.cover(Overlay::Shade),
        ["call", "statusbar", "2"] => device.uncover(|overlay| *overlay == Overlay::Shade),
        _ => return Err(Reply::error(10, "service: only statusbar 1 and 2 are simulated")),
    }
    say_lines(["Result: Parcel(00000000    '....')"])
}

pub(super) fn ime(mut words: Words<'_>) -> Answer {
    match words.verb {
        "list" => say_lines([KEYBOARD]),
        "enable" | "disable" | "set" => match words.required()? {
            KEYBOARD => done(),
            other => {
                Err(Reply::error(255, format!("Unknown input method {other} cannot be selected")))
            }
        },
        verb => Err(Reply::unknown_command(verb)),
    }
}
