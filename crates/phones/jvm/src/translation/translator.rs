//! Runs the translator, which parses a stranger's bytes and so is confined like the app itself.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tapswarm_device::Apk;

use super::TranslateError;
use crate::launcher::{Launcher, Permissions};
use crate::process::{self, Caps, ExitCause, ResourceMeter};
use crate::runtime::TRANSLATOR;

const CAPS: Caps = Caps { memory_mib: 2048, disk_mib: 2048, files: 50_000, threads: 1000 };
const DEADLINE: Duration = Duration::from_secs(10 * 60);
const BAD_INPUT_STATUS: i32 = 2;

/// The outputs appear in `work`.
pub(super) async fn translate(
    launcher: &Launcher,
    apk: &Apk,
    files: &[PathBuf],
    work: &Path,
) -> Result<(), TranslateError> {
    let cannot_start = |cause: io::Error| TranslateError::Cache { folder: work.to_owned(), cause };
    let platform = launcher.runtime.platform_jar()?;
    let meter = ResourceMeter { caps: CAPS, folder: work.to_owned() };
    let readable = files.iter().chain([&platform]).cloned().collect();
    let reach = Permissions { readable, meter: &meter, allows_network: false };
    let mut command = launcher.command(&TRANSLATOR, reach).map_err(cannot_start)?;
    command.arg("tapswarm.translator.Main").arg("--out").arg(work).arg("--platform").arg(platform);
    command.args(["--package", apk.package.as_str()]);
    // The `java` command would expand a name with `*`, and no class has such a name.
    for activity in apk.activities.iter().filter(|name| !name.contains(['*', '\0'])) {
        command.args(["--activity", activity]);
    }
    for file in files {
        command.arg("--apk").arg(file);
    }
    let ending = match process::run(command, Some(meter), DEADLINE).await {
        Ok(ending) => ending,
        Err(error) => return Err(TranslateError::Failed(format!("cannot be started ({error})"))),
    };
    match (ending.code(), ending.last_words()) {
        (Some(0), _) => Ok(()),
        (Some(BAD_INPUT_STATUS), Some(why)) => Err(TranslateError::BadCode(why.to_owned())),
        _ if matches!(ending.cause, ExitCause::Exited(_)) => {
            Err(TranslateError::Died(ending.to_string()))
        }
        _ => Err(TranslateError::Failed(ending.cause.to_string())),
    }
}
