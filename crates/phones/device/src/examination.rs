//! Tries on a phone all that a campaign needs of it, without any app.

use std::path::PathBuf;
use std::time::Duration;

use tapswarm_core::{DriverChoice, Screen};
use tapswarm_phone::PhoneError;
use tokio::time::sleep;

use crate::adb::{Device, QUICK, ShellCommand};
use crate::driver::{Input, Supervisor};
use crate::incidents::Incidents;
use crate::system;

/// It does nothing to a phone that is awake, and still needs the right to inject.
const KEYCODE_WAKEUP: u16 = 224;
const SIM_IS_IN: &str = "a SIM card is inserted, so an app that asks for permission can make calls or send SMS; \
     take the card out, since tapswarm accepts the app's permission dialogs even with \
     `--grant-permissions=false`";
const LOG_DELAY: Duration = Duration::from_millis(300);

/// What was tried, and what was seen or else what to do.
pub type Finding = (&'static str, Result<String, String>);

/// `mark` is written to the log, and must differ from any earlier one.
pub(crate) async fn examine(
    device: &Device,
    jar: Option<PathBuf>,
    mark: u64,
) -> Result<Vec<Finding>, PhoneError> {
    let info = system::phone_info(device).await?;
    let unlocked = system::unlock(device, info.api_level).await;
    let incidents = Incidents::default();
    let mut driver = Supervisor::new(device.clone(), jar, DriverChoice::Auto, incidents.clone());
    let agent = driver.ensure_running().await.and_then(|()| match incidents.take().pop() {
        Some((_, why)) => Err(PhoneError::Failed(why.into())),
        None => Ok("it runs".to_owned()),
    });
    let dump = driver.dump().await.and_then(|xml| {
        match Screen::parse(&xml).map(|screen| screen.nodes().len()) {
            Ok(nodes @ 1..) => Ok(format!("{nodes} nodes")),
            _ => Err(PhoneError::failed("the dump is empty or damaged; restart the phone")),
        }
    });
    let input = driver.inject(Input::Key(KEYCODE_WAKEUP)).await;
    driver.stop().await?;
    let findings = [
        ("adb", Ok(format!("{}, API {}", info.model, info.api_level))),
        ("screen", unlocked.map(|()| "unlocked".to_owned())),
        ("agent", agent),
        ("dump", dump),
        ("input", input.map(|()| "a key was injected".to_owned())),
        ("log", echo_through_log(device, mark).await),
    ];
    let mut findings =
        Vec::from(findings.map(|(what, result)| (what, result.map_err(|error| error.to_string()))));
    findings.extend(system::has_sim(device).await?.then(|| ("sim", Err(SIM_IS_IN.to_owned()))));
    Ok(findings)
}

async fn echo_through_log(device: &Device, mark: u64) -> Result<String, PhoneError> {
    let line = format!("doctor-{mark}");
    device
        .run("writing to the log", &ShellCommand::new("log -p e -t tapswarm", &[&line]), QUICK)
        .await?;
    sleep(LOG_DELAY).await;
    let log = device
        .run("reading the log", &ShellCommand::new("logcat -d -s tapswarm", &[]), QUICK)
        .await?;
    if log.text().contains(&line) {
        return Ok("a line was written and read back".to_owned());
    }
    Err(PhoneError::failed(
        "the log stays empty, so crashes would go unseen; in the developer options, set \"Logger \
         buffer sizes\" to 1M or more",
    ))
}
