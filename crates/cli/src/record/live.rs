//! Follows a person's fingers on a phone, and hands their gestures to the step loop.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use strum::VariantNames;
use tapswarm_config::{CampaignOptions, choice};
use tapswarm_core::{DriverChoice, Package, Serial, Size};
use tapswarm_device::Touches;
use tapswarm_relay::{Input, MemoryRelay, PortalCommand, Relay, SessionId, SessionStart};
use tapswarm_touch::Reader;
use tokio::sync::mpsc;

use crate::exit::{Exit, Failure, OrFailure};
use crate::jvm::JvmArgs;
use crate::run::{CAMPAIGN, Phones, Plan};
use crate::runtime::Clock;
use crate::terminal;

const USUAL_DURATION: Duration = Duration::from_secs(3600);
/// The screen is read this soon after a gesture, to be ready for the next.
const SETTLING: Duration = Duration::from_millis(400);
const SESSION: SessionId = SessionId(0);

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tapswarm record --serial R5CT102ABCD --package com.example.shop --out session"
)]
pub struct Args {
    /// The phone to record [default: the first that adb sees]
    #[arg(long)]
    serial: Option<Serial>,
    /// Install this build first; repeat it for split APKs
    #[arg(long, value_name = "FILE")]
    apk: Vec<PathBuf>,
    /// The package name of an app that is already installed
    #[arg(long, value_name = "NAME")]
    package: Option<Package>,
    /// How the screen is read
    #[arg(long, value_parser = choice::<DriverChoice>(DriverChoice::VARIANTS))]
    driver: Option<DriverChoice>,
    /// Stop after this long, unless you press Ctrl-C first [default: 1h]
    #[arg(long, value_name = "D", value_parser = humantime::parse_duration)]
    duration: Option<Duration>,
    /// The folder for the results [default: tapswarm-out]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn execute(
    Args { serial, apk, package, driver, duration, out }: Args,
) -> Result<Exit, Failure> {
    let (serial, throttle) = (serial.into_iter().collect(), Some(SETTLING));
    let options = CampaignOptions {
        serial,
        apk,
        package,
        driver,
        duration,
        out,
        throttle,
        ..Default::default()
    };
    Clock::Real.block_on(async {
        let phones = Phones::find(&options).await?;
        let phone = phones.open_first().await.or_trouble()?.info().clone();
        let touches = phones.rack.touches(&phone.serial).await.or_trouble()?;
        let mut reader = Reader::default();
        for line in touches.devices.lines() {
            reader.push(line);
        }
        if !reader.has_touch_screen() {
            return Err(Failure::trouble("`getevent -p` lists no touch screen on this phone"));
        }
        let options = CampaignOptions { serial: vec![phone.serial], ..options };
        let plan = Plan::make(options.for_people(USUAL_DURATION), &JvmArgs::default(), Clock::Real)
            .await?;
        let (relay, (sender, gestures)) = (Arc::new(MemoryRelay::default()), mpsc::channel(64));
        tokio::spawn(read_gestures(touches, reader, phone.display, sender));
        tokio::spawn(hand_over(gestures, relay.clone()));
        plan.carry_out(relay).await
    })
}

async fn read_gestures(
    mut touches: Touches,
    mut reader: Reader,
    display: Size,
    gestures: mpsc::Sender<Input>,
) {
    while let Some(line) = touches.next_line().await {
        let Some(gesture) = reader.push(&line) else { continue };
        let clock_ms = gesture.times.map_or(0, |(began, _)| began.as_millis() as u64);
        if gestures
            .send(Input::Made { action: gesture.on(display).action(), clock_ms })
            .await
            .is_err()
        {
            return;
        }
    }
    terminal::tell(
        "warning: getevent has ended, so no more touches are recorded; Ctrl-C writes the report",
    );
}

/// Takes the portal's part, for the one session that there is.
async fn hand_over(mut gestures: mpsc::Receiver<Input>, relay: Arc<dyn Relay>) {
    let seat = SessionStart {
        session: SESSION,
        tester: String::new(),
        reset_after: None,
        is_in_hand: true,
        has_passed: false,
    };
    let (mut statuses, mut recording) = (relay.statuses(CAMPAIGN), None);
    loop {
        let (fence, command) = tokio::select! {
            status = statuses.next() => {
                if status.session.is_some() && recording.replace(status.fence).is_none() {
                    terminal::tell("recording: use the app now, and press Ctrl-C when you are done");
                }
                (Some(status.fence), PortalCommand::Seat(seat.clone()))
            }
            Some(input) = gestures.recv() => (recording, PortalCommand::Input(SESSION, input)),
        };
        if let Some(fence) = fence {
            relay.command(CAMPAIGN, fence, &command).await;
        }
    }
}
