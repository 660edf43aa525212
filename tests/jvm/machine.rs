//! The fetched runtime and the cache of translations, which all tests share.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tapswarm_contract::Subject;
use tapswarm_jvm::{JvmRack, Settings};
use tapswarm_testkit::{jdk, project_root, sample};

use super::probe::PAUSE;
use crate::support::Desk;

pub const TAPSWARM: &str = env!("CARGO_BIN_EXE_tapswarm");
const CACHE: &str = env!("CARGO_TARGET_TMPDIR");

/// Fetched with the user's own variables, which Maven may need.
pub fn runtime() -> &'static Path {
    static RUNTIME: LazyLock<PathBuf> = LazyLock::new(|| {
        let runtime = project_root().join(".tools/jvm");
        let mut fetch = Command::new(TAPSWARM);
        fetch.args(["jvm", "fetch"]).env("TAPSWARM_JVM_HOME", &runtime).env("JAVA_HOME", jdk());
        let output = fetch.output().expect("the binary runs");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        runtime
    });
    &RUNTIME
}

/// Its commands can use JVM phones, whose folders appear in `tmp`.
pub fn desk() -> Desk {
    let mut desk = Desk::new();
    let temporary = desk.path("tmp");
    fs::create_dir(&temporary).expect("the folder is writable");
    desk.export("TMPDIR", temporary.display());
    desk.export("TAPSWARM_JVM_HOME", runtime().display());
    desk.export("JAVA_HOME", jdk().display());
    desk.export("XDG_CACHE_HOME", CACHE);
    desk
}

/// A desk with one of the samples' APKs as `app.apk`.
pub fn desk_with(apk: &str) -> Desk {
    let desk = desk();
    fs::copy(sample(apk), desk.path("app.apk")).expect("the APK is copied");
    desk
}

/// A confined phone in this process, for the probe.
pub async fn subject() -> Subject {
    let settings = Settings {
        runtime: runtime().to_owned(),
        translations: Path::new(CACHE).join("tapswarm/translations"),
        tapswarm: TAPSWARM.into(),
        is_confined: true,
        allows_network: false,
    };
    let rack = JvmRack::new(settings, 1).await.unwrap_or_else(|error| panic!("{error}"));
    let subject = Subject::new(Box::new(rack), "jvm").await;
    Subject { apks: vec![sample("probe.apk")], pause: PAUSE, ..subject }
}
