//! A phone's `getevent`, line by line.

use tapswarm_phone::PhoneError;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

use crate::adb::{Device, QUICK, ShellCommand, Stream};

const MAX_LINE_BYTES: u64 = 4096;

pub struct Touches {
    /// The output of `getevent -p`.
    pub devices: String,
    events: BufReader<Stream>,
}

impl Touches {
    pub(crate) async fn open(device: &Device) -> Result<Self, PhoneError> {
        let listing = ShellCommand::new("getevent -p", &[]);
        let devices =
            device.run("listing input devices", &listing, QUICK).await?.text().into_owned();
        let events =
            device.spawn("starting getevent", &ShellCommand::new("getevent -t", &[])).await?;
        Ok(Self { devices, events: BufReader::new(events) })
    }

    /// Waits for as long as nobody touches the phone. Absent once the phone has gone.
    pub async fn next_line(&mut self) -> Option<String> {
        let mut line = Vec::new();
        let length =
            (&mut self.events).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await.ok()?;
        (length > 0).then(|| String::from_utf8_lossy(&line).into_owned())
    }
}
