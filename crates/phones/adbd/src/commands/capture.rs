//! `uiautomator dump` and `screencap`.

use tapswarm_simulator::log::Buffer;

use super::arguments::{Options, Words};
use super::reply::{Answer, Reply, done, say, say_lines};
use crate::Fault;
use crate::android::{ALREADY_REGISTERED, Device, DumpStyle, await_idle};
use crate::shell::Shell;

const DEFAULT_DUMP: &str = "/sdcard/window_dump.xml";

pub(super) async fn uiautomator(shell: &Shell, words: Words<'_>) -> Answer {
    if words.verb != "dump" {
        return Err(Reply::error(0, "Usage: uiautomator <subcommand> [options]"));
    }
    let path = words.rest.iter().rfind(|word| !word.starts_with('-')).unwrap_or(&DEFAULT_DUMP);
    await_idle(&shell.phone).await;
    let xml = dump(&mut shell.phone.lock())?;
    // The dumper only logs a file that it cannot write, and reports success all the same.
    match (xml, *path) {
        (None, _) => {}
        (Some(xml), "/dev/stdout" | "/proc/self/fd/1") => {
            shell.stdout.write(xml.as_bytes()).await?
        }
        (Some(xml), "/dev/tty") => {
            if let Some(terminal) = &shell.terminal {
                terminal.write(xml.as_bytes()).await?;
            }
        }
        (Some(xml), path) => drop(shell.phone.lock().files.write(path, xml.into())),
    }
    let noun = if words.api_level >= 34 { "hierarchy" } else { "hierchary" };
    say_lines([format!("UI {noun} dumped to: {path}")])
}

/// Absent when the old file stays.
fn dump(device: &mut Device) -> Result<Option<String>, Reply> {
    if device.is_automation_taken() {
        return Err(die(device, ALREADY_REGISTERED, Reply::killed()));
    }
    if device.faults.spoils(Fault::IdleState) {
        return Err(Reply::error(0, "ERROR: could not get idle state."));
    }
    if device.is_frozen() || device.faults.spoils(Fault::NullRoot) {
        return Err(Reply::error(0, "ERROR: null root node returned by UiTestAutomationBridge."));
    }
    if device.faults.spoils(Fault::SilentDump) {
        return Err(die(device, "java.lang.NullPointerException", Reply::status(137)));
    }
    Ok((!device.faults.spoils(Fault::StaleDump)).then(|| device.hierarchy(DumpStyle::Shell)))
}

/// The dumper's own crash lands in the log, where it must not pass for the app's.
fn die(device: &mut Device, exception: &str, reply: Reply) -> Reply {
    let pid = device.new_pid();
    let frame = "com.android.commands.uiautomator.DumpCommand.run(DumpCommand.java:78)";
    let report = format!("FATAL EXCEPTION: main\nPID: {pid}\n{exception}\n\tat {frame}");
    device.write_log(Buffer::Crash, pid, 'E', "AndroidRuntime", &report);
    reply
}

pub(super) async fn screencap(shell: &Shell, arguments: &[&str]) -> Answer {
    let options = Options::parse("screencap", "d:p", arguments)?;
    let path = options.operands.first();
    let is_png = options.has('p') || path.is_some_and(|path| path.ends_with(".png"));
    let (picture, names_colour_space) = {
        let mut device = shell.phone.lock();
        (device.picture(), device.api_level() >= 28)
    };
    let picture = picture.ok_or(Reply::status(1))?;
    let bytes = (picture
        .encode(move |frame| if is_png { frame.png() } else { frame.raw(names_colour_space) }))
    .await;
    let Some(path) = path else { return say(bytes) };
    let written = shell.phone.lock().files.write(path, bytes);
    written.map_err(|error| Reply::error(1, format!("Error opening file: {path} ({error})")))?;
    done()
}
