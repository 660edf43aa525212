//! Puts APKs on a phone.

use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use tapswarm_core::PhoneInfo;
use tapswarm_phone::PhoneError;

use crate::Apk;
use crate::adb::{Device, Output, QUICK, ShellCommand};
use crate::output::package::{is_success, session_id};

/// Android 5 and 6 compile the whole app as they install it, and vendors ask for a confirmation.
const INSTALL_DEADLINE: Duration = Duration::from_secs(600);
/// Replace the app, accept `testOnly` builds, and downgrade debuggable ones.
const FLAGS: [&str; 3] = ["-r", "-t", "-d"];
const OLD_TARGET_FAILURE: &str = "INSTALL_FAILED_DEPRECATED_SDK_VERSION";
const OLD_TARGET_FLAG: &str = "--bypass-low-target-sdk-block";

pub(crate) async fn install(
    device: &Device,
    phone: &PhoneInfo,
    apk: &Apk,
    paths: &[PathBuf],
) -> Result<(), PhoneError> {
    if let Some(needed) = apk.min_sdk.filter(|needed| *needed > phone.api_level) {
        return Err(PhoneError::refused(format!(
            "{} needs API level {needed} and the phone has {}; use a newer phone",
            apk.package, phone.api_level
        )));
    }
    let outcome = copy_and_install(device, paths).await;
    if !matches!(outcome, Err(PhoneError::Gone(_))) {
        let script = ShellCommand::new("rm -f /data/local/tmp/tapswarm-*.apk", &[]);
        device.run("removing the copied APKs", &script, QUICK).await?;
    }
    let output = outcome?;
    if is_success(&output.text()) { Ok(()) } else { Err(explain(&output, phone, apk)) }
}

async fn copy_and_install(device: &Device, paths: &[PathBuf]) -> Result<Output, PhoneError> {
    let mut copies = Vec::new();
    for (index, path) in paths.iter().enumerate() {
        let remote = format!("/data/local/tmp/tapswarm-{index}.apk");
        copies.push((device.push(path, &remote).await?, remote));
    }
    let output = install_copies(device, &copies, None).await?;
    if output.text().contains(OLD_TARGET_FAILURE) {
        return install_copies(device, &copies, Some(OLD_TARGET_FLAG)).await;
    }
    Ok(output)
}

/// Returns the output of the step that failed, or else of the last.
async fn install_copies(
    device: &Device,
    copies: &[(u64, String)],
    extra_flag: Option<&str>,
) -> Result<Output, PhoneError> {
    let run =
        async |script: ShellCommand| device.run("installing", &script, INSTALL_DEADLINE).await;
    let mut words: Vec<&(dyn Display + Sync)> = Vec::new();
    for flag in FLAGS.iter().chain(&extra_flag) {
        words.push(flag);
    }
    if let [(_, remote)] = copies {
        words.push(remote);
        return run(ShellCommand::new("pm install", &words)).await;
    }
    let created = run(ShellCommand::new("pm install-create", &words)).await?;
    let Some(session) = session_id(&created.text()) else { return Ok(created) };
    for (index, (size, remote)) in copies.iter().enumerate() {
        let name = format!("{index}.apk");
        let written =
            run(ShellCommand::new("pm install-write -S", &[size, &session, &name, remote])).await?;
        if !is_success(&written.text()) {
            run(ShellCommand::new("pm install-abandon", &[&session])).await?;
            return Ok(written);
        }
    }
    run(ShellCommand::new("pm install-commit", &[&session])).await
}

fn explain(output: &Output, phone: &PhoneInfo, apk: &Apk) -> PhoneError {
    let text = output.text();
    let says = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
    let failure = format!("the phone did not install {}: {}", apk.package, output.excerpt());
    let advice = if says(&["UPDATE_INCOMPATIBLE", "VERSION_DOWNGRADE", "INCONSISTENT_CERT"]) {
        format!("remove the installed app and its data with `adb uninstall {}`", apk.package)
    } else if says(&["NO_MATCHING_ABIS"]) {
        format!(
            "the app has code for {}; build it for {}",
            apk.abis.join(", "),
            phone.abis.join(" or ")
        )
    } else if says(&["INSUFFICIENT_STORAGE", "not enough space"]) {
        "free some storage on the phone".to_owned()
    } else if says(&["USER_RESTRICTED", "ABORTED", "CANCELED_BY_USER", "VERIFICATION_"]) {
        "allow \"Install via USB\" and turn off \"Verify apps over USB\" in the developer options"
            .to_owned()
    } else if says(&["MISSING_SPLIT"]) {
        "give every split of the app, each with an --apk of its own".to_owned()
    } else if says(&["NO_CERTIFICATES"]) {
        "sign the APK".to_owned()
    } else if says(&["Failure [", "INSTALL_"]) {
        "check that `adb install` accepts this APK".to_owned()
    } else {
        return PhoneError::Failed(failure.into());
    };
    PhoneError::refused(format!("{failure}; {advice}"))
}
