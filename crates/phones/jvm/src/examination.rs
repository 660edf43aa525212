//! Tries all that JVM phones need of a machine, without any app.

use std::fmt::Display;
use std::fs;

use tapswarm_device::Finding;

use crate::java::{Java, JavaUse};
use crate::launcher::try_out;
use crate::runtime::Runtime;
use crate::{Settings, SetupError};

pub async fn examine(settings: &Settings) -> Vec<Finding> {
    let java = Java::find(JavaUse::Running);
    let files = Runtime::open(&settings.runtime).and_then(|runtime| runtime.check_files());
    let sound =
        |count| format!("{count} files in {} match their checksums", settings.runtime.display());
    let mut findings = vec![finding("java", java.as_ref()), finding("runtime", files.map(sound))];
    if let Ok(java) = &java {
        findings.push(finding("confined", confinement(java, settings).await));
    }
    let cache = &settings.translations;
    let written = fs::create_dir_all(cache).and_then(|()| tempfile::tempfile_in(cache));
    let written = written.map(|_| format!("translations are kept in {}", cache.display()));
    let fix = |error| format!("cannot write in {}: {error}; set XDG_CACHE_HOME", cache.display());
    findings.push(finding("cache", written.map_err(fix)));
    findings
}

async fn confinement(java: &Java, settings: &Settings) -> Result<&'static str, SetupError> {
    try_out(java, settings).await?;
    Ok(if settings.is_confined {
        "a JVM starts under Landlock and seccomp"
    } else {
        "a JVM starts, but --jvm-unconfined leaves apps free to reach this machine"
    })
}

fn finding(check: &'static str, result: Result<impl Display, impl Display>) -> Finding {
    (check, result.map(|seen| seen.to_string()).map_err(|fix| fix.to_string()))
}
