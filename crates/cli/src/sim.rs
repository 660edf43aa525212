//! `tapswarm sim`.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tapswarm_adbd::{Fault, FaultRate, RackError, RackOptions, TcpRack, apk_of};
use tapswarm_simulator::AppModel;

use crate::exit::{Exit, Failure, OrFailure};
use crate::runtime::{Clock, Signals};
use crate::terminal;

const MAX_DELAY: Duration = Duration::from_secs(3600);
const EXAMPLES: &str = "\
Example:
  tapswarm sim app.json.xz --phones 2 --port 6555 --fault drop=0.01
  tapswarm run --serial 127.0.0.1:6555 --serial 127.0.0.1:6556 --steps 200";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, after_long_help = format!("{}\n\n{EXAMPLES}", faults_help()))]
pub struct Args {
    /// The simulated app that the phones run (.json or .json.xz)
    app: PathBuf,
    /// How many phones to serve
    #[arg(long, value_name = "N", default_value_t = RackOptions::default().phones)]
    phones: usize,
    /// The first phone's port on 127.0.0.1; the other phones use the next ports
    #[arg(long, value_name = "FIRST_PORT", default_value_t = RackOptions::default().first_port)]
    port: u16,
    /// A fault to inject, and its probability each time that it could happen; --help lists the
    /// faults
    #[arg(long = "fault", value_name = "NAME=RATE")]
    faults: Vec<FaultRate>,
    /// The Android API level to simulate
    #[arg(long, value_name = "N", default_value_t = RackOptions::default().api_level)]
    api_level: u32,
    /// Bring up a soft keyboard over the lower part of the screen when a field is tapped
    #[arg(long)]
    keyboard: bool,
    /// How long a screen takes to respond to an action and stop changing
    #[arg(long, value_name = "D", default_value = "0s", value_parser = delay)]
    settle_time: Duration,
    /// How long a slow screen shows its spinner; see the fault slow-screen
    #[arg(long, value_name = "D", default_value = "2s", value_parser = delay)]
    loading_time: Duration,
    /// How long a simulated ANR freezes the app. As on a real phone, the ANR is reported only if an
    /// input then waits for 5 s
    #[arg(long, value_name = "D", value_parser = delay)]
    freeze_time: Option<Duration>,
    /// The random seed for the app and the faults
    #[arg(long, value_name = "K", default_value_t = 0)]
    seed: u64,
    /// Start without the app, so that it must be installed
    #[arg(long)]
    not_installed: bool,
    /// Also write an APK of the app, which these phones can install
    #[arg(long, value_name = "FILE")]
    write_apk: Option<PathBuf>,
}

fn delay(text: &str) -> Result<Duration, String> {
    let delay = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    if delay > MAX_DELAY { Err("the limit is one hour".to_owned()) } else { Ok(delay) }
}

fn faults_help() -> String {
    let line = |fault: &Fault| format!("\n  {fault:<20}{}", fault.help());
    format!("Faults:{}", Fault::ALL.iter().map(line).collect::<String>())
}

pub fn execute(args: Args) -> Result<Exit, Failure> {
    let model = Arc::new(AppModel::load(&args.app).or_bad_input()?);
    if let Some(path) = &args.write_apk {
        let written = fs::write(path, apk_of(&model));
        written.with_context(|| format!("cannot write {}", path.display())).or_bad_input()?;
    }
    let options = RackOptions {
        phones: args.phones,
        first_port: args.port,
        seed: args.seed,
        faults: args.faults,
        api_level: args.api_level,
        installed: !args.not_installed,
        keyboard: args.keyboard,
        settle_time: args.settle_time,
        loading_time: args.loading_time,
        freeze_time: args.freeze_time,
        ..RackOptions::default()
    };
    Clock::Real.block_on(async {
        let mut signals = Signals::catch()?;
        let rack = TcpRack::start(model.clone(), options).await.map_err(|error| match error {
            RackError::Listen { .. } => Failure::trouble(error),
            _ => Failure::bad_input(error),
        })?;
        for address in rack.addresses() {
            terminal::print(address)?;
        }
        terminal::tell(format_args!("serving {}; Ctrl-C stops the phones", model.package()));
        signals.next().await;
        let (score, totals) = (rack.score(), model.totals());
        terminal::tell(format_args!(
            "the phones showed {} of {} screens and triggered {} of {} crashes",
            score.screens.len(),
            totals.screens,
            score.crashes.len(),
            totals.crashes
        ));
        Ok(Exit::Clean)
    })
}
