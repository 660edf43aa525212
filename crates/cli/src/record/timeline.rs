//! Puts a log's events on the clock of the touches that were recorded with it.

use std::time::Duration;

use tapswarm_logcat::{LogEvent, LogReader, time_of};

use super::import::{ImportArgs, USUAL_GAP_MS};
use crate::exit::Failure;
use crate::text_file;

/// With each event's time in the trace.
pub(super) fn read_log(
    args: &ImportArgs,
    first_touch: Option<Duration>,
) -> Result<Vec<(u64, LogEvent)>, Failure> {
    let Some(path) = &args.log else { return Ok(Vec::new()) };
    let refuse = |why: &str| {
        Failure::bad_input(format!("cannot line {} up with the touches: {why}", path.display()))
    };
    let (text, first_touch) = (
        text_file::read(path, text_file::MAX_LOG_MIB)?,
        first_touch.ok_or_else(|| refuse("they have no times"))?,
    );
    let start = text.lines().find_map(time_of).ok_or_else(|| refuse("it has no times"))?;
    let end = text.lines().rev().find_map(time_of).unwrap_or(start);
    let slack = Duration::from_secs(60);
    let origin = match args.first_touch_after {
        Some(after) => start.saturating_add(after),
        None if (start.saturating_sub(slack)..end.saturating_add(slack)).contains(&first_touch) => {
            first_touch
        }
        None => {
            return Err(refuse(
                "its clock is another; give --first-touch-after, or log with `-v monotonic`",
            ));
        }
    };
    let (mut reader, mut events, mut at_ms) = (LogReader::new(), Vec::new(), 0);
    for line in text.lines() {
        // A crash ends at the line after it, which can be much later.
        let was_mid_report = reader.is_mid_report();
        let since = |time: Duration| {
            (time.as_millis() as u64)
                .saturating_add(USUAL_GAP_MS)
                .saturating_sub(origin.as_millis() as u64)
        };
        let earlier_ms = at_ms;
        at_ms = time_of(line).map_or(at_ms, since);
        let time = |event: &LogEvent| {
            if was_mid_report && matches!(event, LogEvent::Crash { .. }) {
                earlier_ms
            } else {
                at_ms
            }
        };
        events.extend(reader.push(line).into_iter().map(|event| (time(&event), event)));
    }
    events.extend(reader.flush().into_iter().map(|event| (at_ms, event)));
    Ok(events)
}
