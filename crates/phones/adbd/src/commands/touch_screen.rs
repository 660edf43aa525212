//! `getevent` and `sendevent`, on one touch screen of protocol B. As on a real phone, `getevent`
//! does not see injected input, so `sendevent` stands in for a finger.

use tapswarm_core::Point;

use super::reply::{Answer, Reply, done, say};
use crate::android::{Device, Input, Running};
use crate::shell::Shell;

const NODE: &str = "/dev/input/event1";
const HEADING: &str = "add device 1: /dev/input/event1\n  name:     \"simulated_touch\"\n";
/// Each axis has this many values, whatever the display's size.
const UNITS: i32 = 4096;

pub(super) async fn getevent(shell: &Shell, arguments: &[&str]) -> Answer {
    if arguments == ["-p"] {
        let range = format!(": value 0, min 0, max {}, fuzz 0, flat 0, resolution 0", UNITS - 1);
        return say(format!(
            "{HEADING}  events:\n    ABS (0003): 0035  {range}\n                0036  {range}\n"
        ));
    } else if arguments != ["-t"] {
        return Err(Reply::error(1, "getevent: only -p and -t are simulated"));
    }
    let mut lines = shell.phone.lock().panel.lines.subscribe();
    let process =
        Running::start(&shell.phone, &["getevent".to_owned()]).ok_or_else(Reply::killed)?;
    shell.stdout.write(HEADING.as_bytes()).await?;
    loop {
        tokio::select! {
            Ok(line) = lines.recv() => shell.stdout.write(line.as_bytes()).await?,
            () = process.lifeline().ended() => return Err(Reply::killed()),
        }
    }
}

pub(super) fn sendevent(device: &mut Device, arguments: &[&str]) -> Answer {
    let numbers =
        arguments.strip_prefix(&[NODE]).unwrap_or_default().iter().map(|word| word.parse());
    let Ok(&[kind, code, value]) = numbers.collect::<Result<Vec<i32>, _>>().as_deref() else {
        return Err(Reply::error(1, "usage: sendevent DEVICE TYPE CODE VALUE"));
    };
    let time = device.now().as_duration().as_secs_f64() % 1e6;
    let (display, panel) = (device.image.display, &mut device.panel);
    // It fails only while nobody listens.
    let _ = panel.lines.send(format!("[{time:15.6}] {NODE}: {kind:04x} {code:04x} {value:08x}\n"));
    let scaled = |length: i32| value.clamp(0, UNITS - 1).saturating_mul(length) / UNITS;
    match (kind, code) {
        (3, 0x35) => panel.at.x = scaled(display.width),
        (3, 0x36) => panel.at.y = scaled(display.height),
        (3, 0x39) => panel.change = Some(if value < 0 { Input::Up } else { Input::Down }),
        (0, 0) => {
            if let Some(input) = panel.change.take().map(|change| change(panel.at)) {
                device.input(input);
            }
        }
        _ => {}
    }
    done()
}

pub(crate) struct Panel {
    at: Point,
    /// A landing or a lift that waits for the end of its frame.
    change: Option<fn(Point) -> Input>,
    lines: tokio::sync::broadcast::Sender<String>,
}

impl Default for Panel {
    fn default() -> Self {
        Self { at: Point::default(), change: None, lines: tokio::sync::broadcast::Sender::new(256) }
    }
}
