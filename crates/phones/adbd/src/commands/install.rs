//! The package installer: one APK at once, or several in a session.

use std::collections::BTreeMap;
use std::sync::Arc;

use rand::RngExt;

use super::arguments::Words;
use super::reply::{Answer, Reply, say_lines};
use crate::android::{ABIS, Device, InstallSession};
use crate::apk::{Apk, RUNTIME_PERMISSIONS};
use crate::shell::Shell;

const MAX_SESSIONS: usize = 50;
const MAX_SPLITS: usize = 200;

fn failure(reason: impl AsRef<str>) -> Reply {
    Reply::refusal(1, format!("Failure [INSTALL_{}]", reason.as_ref()))
}

/// Also returns the size that `-S` gave.
fn open_session(words: &mut Words<'_>) -> Result<(InstallSession, Option<usize>), Reply> {
    // Replacing has been the default since Android 9.
    let replaces = words.api_level >= 28;
    let (mut session, mut size) = (InstallSession { replaces, ..Default::default() }, None);
    while let Some(option) = words.option() {
        match (option, words.api_level) {
            ("-r", _) => session.replaces = true,
            ("-R", 28..) => session.replaces = false,
            ("-g", 23..) => session.grants = true,
            ("-S", _) => size = Some(words.number()?),
            ("-i" | "--user" | "--abi", _) => drop(words.required()?),
            ("-d" | "-f" | "-t", _) | ("--bypass-low-target-sdk-block", 34..) => {}
            _ => return Err(words.illegal(&format!("Unknown option {option}"))),
        }
    }
    Ok((session, size))
}

fn room(device: &Device) -> usize {
    let staged = device.install_sessions.values().flat_map(|session| session.apks.values());
    device.files.free_bytes().saturating_sub(staged.map(|apk| apk.len()).sum())
}

/// From a file, or else `size` bytes of standard input.
async fn receive(
    shell: &Shell,
    path: Option<&str>,
    size: Option<usize>,
) -> Result<Arc<Vec<u8>>, Reply> {
    let (room, api_level) = {
        let device = shell.phone.lock();
        (room(&device), device.api_level())
    };
    let full = || failure("FAILED_INSUFFICIENT_STORAGE");
    if let Some(path) = path.filter(|path| *path != "-") {
        // The system server may not read shared storage.
        let is_readable = api_level < 28 || path.starts_with("/data/");
        let content = shell.phone.lock().files.read(path).ok().filter(|_| is_readable);
        let advice = "Consider using a file under /data/local/tmp/";
        let closed = || Reply::error(255, format!("Error: Unable to open file: {path}\n{advice}"));
        return Some(content.ok_or_else(closed)?).filter(|apk| apk.len() <= room).ok_or_else(full);
    }
    match size.unwrap_or(0) {
        0 => Err(Reply::error(1, "Error: must specify a APK size")),
        size if size > room => Err(full()),
        size => Ok(Arc::new(shell.stdin.read(size).await)),
    }
}

pub(super) async fn at_once(shell: &Shell, mut words: Words<'_>) -> Answer {
    let (mut session, size) = open_session(&mut words)?;
    session.apks.insert("base.apk".to_owned(), receive(shell, words.next(), size).await?);
    // Several files at once are understood since Android 10.
    for path in words.rest.iter().filter(|_| words.api_level >= 29).take(MAX_SPLITS) {
        session.apks.insert((*path).to_owned(), receive(shell, Some(path), None).await?);
    }
    commit(&mut shell.phone.lock(), session)
}

pub(super) fn create(device: &mut Device, mut words: Words<'_>) -> Answer {
    let (session, _) = open_session(&mut words)?;
    if device.install_sessions.len() == MAX_SESSIONS {
        return Err(words
            .exception("java.lang.IllegalStateException: Too many active sessions for UID 2000"));
    }
    let id = device.random.random_range(1..i32::MAX as u32);
    device.install_sessions.insert(id, session);
    say_lines([format!("Success: created install session [{id}]")])
}

fn no_session(words: &Words<'_>, id: u32) -> Reply {
    words.exception(&format!("java.lang.SecurityException: Caller has no access to session {id}"))
}

pub(super) async fn write(shell: &Shell, mut words: Words<'_>) -> Answer {
    let size = match words.option() {
        Some("-S") => Some(words.number()?),
        Some(option) => return Err(words.illegal(&format!("Unknown option: {option}"))),
        None => None,
    };
    words.rest = words.rest.strip_prefix(&["--"]).unwrap_or(words.rest);
    let (id, name) = (words.number()?, words.required()?);
    if name.contains('/') {
        return Err(words.illegal(&format!("Invalid name: {name}")));
    }
    let apk = receive(shell, words.next(), size).await?;
    let mut device = shell.phone.lock();
    let session = device.install_sessions.get_mut(&id).ok_or_else(|| no_session(&words, id))?;
    if session.apks.len() == MAX_SPLITS {
        return Err(failure("FAILED_INSUFFICIENT_STORAGE"));
    }
    let streamed = format!("Success: streamed {} bytes", apk.len());
    session.apks.insert(name.to_owned(), apk);
    say_lines([streamed])
}

/// Commits or abandons.
pub(super) fn finish(device: &mut Device, mut words: Words<'_>) -> Answer {
    let id = words.number()?;
    let session = device.install_sessions.remove(&id).ok_or_else(|| no_session(&words, id))?;
    if words.verb == "install-commit" { commit(device, session) } else { say_lines(["Success"]) }
}

fn commit(device: &mut Device, session: InstallSession) -> Answer {
    let invalid = |why: String| failure(format!("FAILED_INVALID_APK: {why}"));
    let (mut package, mut files, mut abis) = (None, BTreeMap::new(), Vec::new());
    for (name, content) in session.apks {
        let apk = Apk::read(&content).ok_or_else(|| {
            failure(format!("PARSE_FAILED_NOT_APK: Failed to parse /data/app/vmdl.tmp/{name}"))
        })?;
        let first = package.get_or_insert_with(|| apk.package.clone());
        if *first != apk.package {
            return Err(invalid(format!(
                "{name} package {} inconsistent with {first}",
                apk.package
            )));
        }
        if apk.min_api_level > device.api_level() {
            let (needed, current) = (apk.min_api_level, device.api_level());
            return Err(failure(format!(
                "FAILED_OLDER_SDK: Requires newer sdk version #{needed} (current version is #{current})"
            )));
        }
        let split = apk.split.as_deref();
        let file = split.map_or("base.apk".to_owned(), |split| format!("split_{split}.apk"));
        if files.insert(file, content).is_some() {
            return Err(invalid(format!(
                "Split {} was defined multiple times",
                split.unwrap_or("null")
            )));
        }
        abis.extend(apk.abis);
    }
    let package = package.ok_or_else(|| invalid("No packages staged".to_owned()))?;
    if !files.contains_key("base.apk") {
        return Err(invalid("Full install must include a base package".to_owned()));
    }
    if !abis.is_empty() && !abis.iter().any(|abi| ABIS.contains(&abi.as_str())) {
        return Err(failure(
            "FAILED_NO_MATCHING_ABIS: Failed to extract native libraries, res=-113",
        ));
    }
    if !session.replaces && device.packages.contains(&package) {
        return Err(failure(format!(
            "FAILED_ALREADY_EXISTS: Attempt to re-install {package} without first uninstalling."
        )));
    }
    device.install(&package, files.into_iter().collect());
    if session.grants && package == device.app() {
        device.granted.extend(RUNTIME_PERMISSIONS);
    }
    say_lines(["Success"])
}
