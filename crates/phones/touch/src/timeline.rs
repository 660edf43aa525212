//! Puts a log's events on the clock of the touches that were recorded with it.

use std::time::Duration;

use tapswarm_logcat::{LogEvent, LogReader, time_of};

/// Between the launch and the first gesture, and between gestures that have no times.
pub const USUAL_GAP_MS: u64 = 2000;

#[derive(Debug, thiserror::Error)]
pub enum AlignError {
    #[error("the touches have no timestamps")]
    UntimedTouches,
    #[error("the log has no timestamps")]
    UntimedLog,
    #[error("the log uses a different clock; give --first-touch-after, or log with `-v monotonic`")]
    OtherClock,
}

/// Each event with its time in the trace. `first_touch_after` counts from the log's first line.
pub fn align_log(
    text: &str,
    first_touch: Option<Duration>,
    first_touch_after: Option<Duration>,
) -> Result<Vec<(u64, LogEvent)>, AlignError> {
    let first_touch = first_touch.ok_or(AlignError::UntimedTouches)?;
    let start = text.lines().find_map(time_of).ok_or(AlignError::UntimedLog)?;
    let end = text.lines().rev().find_map(time_of).unwrap_or(start);
    let slack = Duration::from_secs(60);
    let origin = match first_touch_after {
        Some(after) => start.saturating_add(after),
        None if (start.saturating_sub(slack)..end.saturating_add(slack)).contains(&first_touch) => {
            first_touch
        }
        None => return Err(AlignError::OtherClock),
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
