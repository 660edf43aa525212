//! Has Google's bundletool make APKs of an Android App Bundle.

use std::ffi::OsString;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use super::archive::{cache_folder, cache_root};
use super::read::open;
use super::{ApkError, ApkErrorKind};

const DEADLINE: Duration = Duration::from_secs(900);
const POLL: Duration = Duration::from_millis(50);
const MAX_OUTPUT_BYTES: u64 = 64 << 10;
/// Every debug key has this alias and this password.
const DEBUG_ALIAS: &str = "androiddebugkey";
const DEBUG_PASSWORD: &str = "android";

/// The file itself, or for an `.aab` the `.apks` that holds its splits for every phone.
pub fn installable(path: &Path) -> Result<PathBuf, ApkError> {
    let is_bundle = open(path)
        .map(|archive| archive.index_for_name("base/manifest/AndroidManifest.xml").is_some());
    let made = is_bundle
        .and_then(|is_bundle| if is_bundle { build_apks(path) } else { Ok(path.to_owned()) });
    made.map_err(|kind| ApkError { path: path.to_owned(), kind })
}

fn build_apks(bundle: &Path) -> Result<PathBuf, ApkErrorKind> {
    let folder = cache_folder(bundle)?;
    let apks = folder.join("app.apks");
    if apks.exists() {
        return Ok(apks);
    }
    let work = tempfile::tempdir_in(&folder).map_err(ApkErrorKind::NoCache)?;
    // bundletool goes by the endings of names.
    let (input, output) = (work.path().join("app.aab"), work.path().join("app.apks"));
    std::path::absolute(bundle)
        .and_then(|bundle| std::os::unix::fs::symlink(bundle, &input))
        .map_err(ApkErrorKind::NoCache)?;
    let tool = env::var_os("TAPSWARM_BUNDLETOOL")
        .filter(|path| !path.is_empty())
        .unwrap_or("bundletool".into());
    let mut command = Command::new(&tool);
    if Path::new(&tool).extension().is_some_and(|extension| extension == "jar") {
        command = Command::new(java_program("java"));
        command.arg("-jar").arg(&tool);
    }
    let flag = |name: &str, path: &Path| OsString::from_iter([name.as_ref(), path.as_os_str()]);
    command.arg("build-apks").args([
        flag("--bundle=", &input),
        flag("--output=", &output),
        flag("--ks=", &debug_key(work.path())?),
    ]);
    run(command.args([
        format!("--ks-key-alias={DEBUG_ALIAS}"),
        format!("--ks-pass=pass:{DEBUG_PASSWORD}"),
    ]))?;
    fs::rename(output, &apks).map(|()| apks).map_err(ApkErrorKind::NoCache)
}

/// The Android SDK's, or else one that is made once. A phone updates an app only with the same key.
fn debug_key(work: &Path) -> Result<PathBuf, ApkErrorKind> {
    let of_sdk = dirs::home_dir().map(|home| home.join(".android/debug.keystore"));
    let key =
        of_sdk.filter(|key| key.exists()).unwrap_or_else(|| cache_root().join("debug.keystore"));
    if !key.exists() {
        let (mut keytool, made) =
            (Command::new(java_program("keytool")), work.join("debug.keystore"));
        keytool.args([
            "-genkeypair",
            "-keyalg",
            "RSA",
            "-validity",
            "10000",
            "-dname",
            "CN=Android Debug",
        ]);
        run(keytool
            .args([
                "-alias",
                DEBUG_ALIAS,
                "-storepass",
                DEBUG_PASSWORD,
                "-keypass",
                DEBUG_PASSWORD,
                "-keystore",
            ])
            .arg(&made))?;
        // Another process may have been first, and its key then stays.
        fs::hard_link(made, &key).or_else(|error| {
            if key.exists() { Ok(()) } else { Err(ApkErrorKind::NoCache(error)) }
        })?;
    }
    Ok(key)
}

fn java_program(name: &str) -> PathBuf {
    let in_home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin").join(name));
    in_home.filter(|path| path.exists()).unwrap_or_else(|| name.into())
}

fn run(command: &mut Command) -> Result<(), ApkErrorKind> {
    let program = command.get_program().display().to_string();
    let mut finish = || -> io::Result<Option<String>> {
        let (mut output, began) = (tempfile::tempfile()?, Instant::now());
        let mut child = command
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?)
            .spawn()?;
        while child.try_wait()?.is_none() {
            if began.elapsed() > DEADLINE {
                child.kill().and_then(|()| child.wait())?;
                return Ok(Some(format!("it took more than {} minutes", DEADLINE.as_secs() / 60)));
            }
            thread::sleep(POLL);
        }
        let mut bytes = Vec::new();
        output.rewind().and_then(|()| output.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes))?;
        let text = String::from_utf8_lossy(&bytes);
        let complaint = text.lines().find(|line| line.contains("rror")).or(text.lines().next());
        Ok((!child.wait()?.success())
            .then(|| complaint.unwrap_or("it printed no error message").to_owned()))
    };
    match finish() {
        Ok(None) => Ok(()),
        Ok(Some(complaint)) => Err(ApkErrorKind::ToolFailed { program, complaint }),
        Err(cause) => Err(ApkErrorKind::NoTool { program, cause }),
    }
}
