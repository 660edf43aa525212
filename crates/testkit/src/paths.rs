//! Where tests find the project, its installed tools and the reference data.

use std::env;
use std::path::{Path, PathBuf};

pub fn project_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().expect("the checkout exists")
}

/// A program that `make tools` installed, such as `adb`, `python` or `chromium`.
pub fn tool(name: &str) -> PathBuf {
    installed(&format!("bin/{name}"))
}

pub fn agent_jar() -> PathBuf {
    installed("u2.jar")
}

/// `cli-nodeps` or `agent-runtime`.
pub fn jacoco(part: &str) -> PathBuf {
    installed(&format!("jacoco/org.jacoco.{part}.jar"))
}

/// A JDK that JVM phones run on.
pub fn jdk() -> PathBuf {
    installed("jdk")
}

/// What the build of `samples/` made, such as `probe.apk`.
pub fn sample(name: &str) -> PathBuf {
    let path = project_root().join(".tools/samples").join(name);
    assert!(path.exists(), "{} is missing; run `make samples`", path.display());
    path
}

pub fn onnxruntime() -> PathBuf {
    installed("lib/libonnxruntime.so")
}

pub(crate) fn installed(name: &str) -> PathBuf {
    let path = project_root().join(".tools").join(name);
    assert!(path.exists(), "{} is missing; run `make tools`", path.display());
    path
}

/// Other people's data, for tests marked `#[ignore = "needs TAPSWARM_CORPUS"]`.
pub fn corpus() -> PathBuf {
    env::var_os("TAPSWARM_CORPUS").expect("TAPSWARM_CORPUS names the reference data").into()
}
