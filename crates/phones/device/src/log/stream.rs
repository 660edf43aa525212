//! The task that keeps a `logcat` running and feeds its lines to the journal.

use std::io;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use tapswarm_logcat::MAX_LINE_BYTES;
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::clock::Clock;
use super::crash_log::CrashLog;
use crate::adb::Device;

/// The stream itself may stall in the middle of a report, as on poor Wi-Fi.
const SHORTEST_SILENCE: Duration = Duration::from_secs(3);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
const BACKOFF: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(50));

pub(super) async fn follow(device: Device, clock: Clock, journal: watch::Sender<CrashLog>) {
    let mut pauses = BACKOFF.build();
    loop {
        let mut script = Default::default();
        journal.send_modify(|journal| script = clock.follow_from(journal.cursor.rewind()));
        let started = tokio::time::Instant::now();
        let ended = match device.spawn("starting logcat", &script).await {
            Ok(stream) => read(stream, &journal).await,
            Err(error) => Err(io::Error::other(error)),
        };
        tracing::debug!(serial = %device.serial(), ?ended, "logcat ended");
        if started.elapsed() > LONGEST_PAUSE {
            pauses = BACKOFF.build();
        }
        sleep(pauses.next().unwrap_or(LONGEST_PAUSE)).await;
    }
}

/// A line that the stream's end cuts is dropped, since the next stream brings all of it.
async fn read(stream: impl AsyncRead + Unpin, journal: &watch::Sender<CrashLog>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let mut line = Vec::new();
    loop {
        let silence = journal.borrow().silence_that_ends_a_report().max(SHORTEST_SILENCE);
        let Ok(chunk) = timeout(silence, reader.fill_buf()).await else {
            journal.send_modify(CrashLog::flush);
            continue;
        };
        let chunk = chunk?;
        if chunk.is_empty() {
            return Ok(());
        }
        journal.send_modify(|journal| {
            for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
                line.extend_from_slice(&piece[..piece.len().min(MAX_LINE_BYTES - line.len())]);
                if piece.ends_with(b"\n") {
                    journal.push(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']));
                    line.clear();
                }
            }
        });
        let length = chunk.len();
        reader.consume(length);
    }
}
