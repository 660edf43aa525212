//! What a phone is asked about itself, whichever app is tested and whichever driver runs.

use std::time::Duration;

use tapswarm_core::PhoneInfo;
use tapswarm_phone::{Health, PhoneError};
use tokio::time::sleep;

use crate::adb::{Device, QUICK, ShellCommand};
use crate::output::activities::{self, Front};
use crate::output::{facts, package};

/// The agent's minimum, and the first with `exec:` and install sessions.
const OLDEST_API: u32 = 21;
const FIRST_API_WITH_CMD: u32 = 24;
const FIRST_API_WITH_KEYGUARD_CONTROLLER: u32 = 26;
const UNLOCK_POLLS: u32 = 12;
const UNLOCK_POLL: Duration = Duration::from_millis(250);
const WAKE: &str = "input keyevent KEYCODE_WAKEUP";
/// For Android 5 and the vendors that ignore `wm`. An app would take Menu for itself, so it is
/// pressed only on a phone that has stayed locked.
const WAKE_AND_MENU: &str = "input keyevent KEYCODE_WAKEUP KEYCODE_MENU";
/// The whole dump can be hundreds of kilobytes.
const FRONT: &str = "dumpsys activity activities | \
                     grep -E 'ResumedActivity|mFocusedA|mCurrentFocus|mKeyguardShowing'";
const HOME: &str = "cmd package resolve-activity --brief -a android.intent.action.MAIN \
                    -c android.intent.category.HOME";

pub(crate) async fn phone_info(device: &Device) -> Result<PhoneInfo, PhoneError> {
    let script = ShellCommand::new("getprop", &[]).then("wm size", &[]);
    let output = device.run("reading the phone's properties", &script, QUICK).await?;
    let serial = device.serial();
    match facts::phone_info(serial, &output.text()) {
        Some(info) if info.api_level >= OLDEST_API => Ok(info),
        Some(_) => {
            Err(PhoneError::refused(format!("{serial} is older than Android 5; use a newer phone")))
        }
        None => Err(PhoneError::failed(format!(
            "{serial} reports no Android version or display size; wait until it has started"
        ))),
    }
}

pub(crate) async fn has_booted(device: &Device) -> Result<bool, PhoneError> {
    let script = ShellCommand::new("getprop sys.boot_completed", &[]);
    let output = device.run("asking whether Android is up", &script, QUICK).await?;
    Ok(output.text().lines().any(|line| line.trim() == "1"))
}

pub(crate) async fn health(device: &Device) -> Result<Health, PhoneError> {
    let script = ShellCommand::new("dumpsys battery", &[]);
    Ok(facts::health(&device.run("reading the battery", &script, QUICK).await?.text()))
}

pub(crate) async fn front(device: &Device) -> Result<Front, PhoneError> {
    let script = ShellCommand::new(FRONT, &[]);
    Ok(activities::front(&device.run("reading the activity", &script, QUICK).await?.text()))
}

pub(crate) async fn keyboard_package(device: &Device) -> Result<Option<String>, PhoneError> {
    let script = ShellCommand::new("settings get secure default_input_method", &[]);
    let output = device.run("finding the keyboard", &script, QUICK).await?;
    Ok(package::resolved(&output.text()).map(|keyboard| keyboard.package))
}

/// Every release since Android 5 has this field. The keyboard's own can stay true after it has gone.
pub(crate) async fn shows_keyboard(device: &Device) -> Result<bool, PhoneError> {
    let script = ShellCommand::new("dumpsys input_method | grep mInputShown", &[]);
    Ok(device
        .run("looking for the keyboard", &script, QUICK)
        .await?
        .text()
        .contains("mInputShown=true"))
}

/// `pm` acts for user 0 unless it is told another. Android 5 and 6 cannot say which is in front.
pub(crate) async fn current_user(device: &Device) -> Result<u32, PhoneError> {
    let output = device
        .run("finding the user", &ShellCommand::new("am get-current-user", &[]), QUICK)
        .await?;
    Ok(output.text().lines().find_map(|line| line.trim().parse().ok()).unwrap_or(0))
}

/// In dots per inch. An override comes last.
pub(crate) async fn density(device: &Device) -> Result<Option<u32>, PhoneError> {
    let output =
        device.run("reading the density", &ShellCommand::new("wm density", &[]), QUICK).await?;
    Ok(output
        .text()
        .lines()
        .rev()
        .find_map(|line| line.split_once("density: ")?.1.trim().parse().ok()))
}

/// The property has a state for each slot.
pub(crate) async fn has_sim(device: &Device) -> Result<bool, PhoneError> {
    let output = device
        .run("looking for a SIM", &ShellCommand::new("getprop gsm.sim.state", &[]), QUICK)
        .await?;
    Ok(output.text().trim().split(',').any(|state| ["READY", "LOADED"].contains(&state)))
}

pub(crate) async fn home_package(device: &Device) -> Result<Option<String>, PhoneError> {
    let what = "finding the home screen";
    let chosen = device.run(what, &ShellCommand::new(HOME, &[]), QUICK).await?;
    if let Some(home) = package::resolved(&chosen.text()) {
        return Ok(Some(home.package));
    }
    let script = ShellCommand::new("dumpsys activity processes | grep mHomeProcess", &[]);
    Ok(activities::home_process(&device.run(what, &script, QUICK).await?.text()).map(str::to_owned))
}

pub(crate) async fn unlock(device: &Device, api_level: u32) -> Result<(), PhoneError> {
    let close_shade = match api_level {
        FIRST_API_WITH_CMD.. => "cmd statusbar collapse",
        _ => "service call statusbar 2",
    };
    let open = async |keys: &'static str| {
        let script =
            ShellCommand::new(keys, &[]).then("wm dismiss-keyguard", &[]).then(close_shade, &[]);
        device.run("unlocking", &script, QUICK).await
    };
    open(WAKE).await?;
    for poll in 0..UNLOCK_POLLS {
        if !is_locked(device, api_level).await? {
            return Ok(());
        }
        // The display may have gone off again, and a lock screen stays while it is off.
        if poll > 0 && poll % 2 == 0 {
            open(if poll < UNLOCK_POLLS / 3 { WAKE } else { WAKE_AND_MENU }).await?;
        }
        sleep(UNLOCK_POLL).await;
    }
    Err(PhoneError::refused(format!(
        "{} stays locked; unlock it and set its screen lock to None",
        device.serial()
    )))
}

async fn is_locked(device: &Device, api_level: u32) -> Result<bool, PhoneError> {
    if api_level >= FIRST_API_WITH_KEYGUARD_CONTROLLER {
        return Ok(front(device).await?.is_locked);
    }
    let script = ShellCommand::new("dumpsys window policy", &[]);
    let policy = device.run("reading the lock screen", &script, QUICK).await?;
    Ok(policy.text().contains("mShowingLockscreen=true"))
}
