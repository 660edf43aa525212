//! Makes the commands that start the Java programs, confined as the operator chose.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{fs, io};

use tokio::process::Command;

use crate::confine::{ENVIRONMENT, Sandbox};
use crate::folders::{Scratch, user_cache};
use crate::java::{Java, JavaError, JavaUse};
use crate::process::{self, ResourceMeter};
use crate::runtime::{Program, Runtime, RuntimeError};

const TRIAL_DEADLINE: Duration = Duration::from_secs(60);
/// The kernel's limits lie this far above the caps. They stop a burst between two measurements,
/// and an app that met them first would fail in ways that look like its own fault.
const BACKSTOP_FACTOR: u64 = 3;

/// The operator's choices. No campaign has a say in them.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Where [`crate::fetch`] put the Java programs.
    pub runtime: PathBuf,
    pub translations: PathBuf,
    /// The `tapswarm` binary, whose `jvm confine` calls [`Sandbox::exec`].
    pub tapswarm: PathBuf,
    pub is_confined: bool,
    pub allows_network: bool,
}

impl Settings {
    /// Confined and without a network, for the `tapswarm` binary itself.
    pub fn from_env() -> Self {
        let named = std::env::var_os("TAPSWARM_JVM_HOME").filter(|path| !path.is_empty());
        Self {
            runtime: named.map_or_else(|| user_cache().join("jvm"), PathBuf::from),
            translations: user_cache().join("translations"),
            // Unlike the binary's path, this still leads to it after an upgrade has replaced it.
            tapswarm: "/proc/self/exe".into(),
            is_confined: true,
            allows_network: false,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error(transparent)]
    Java(#[from] JavaError),
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
    #[error("cannot make a folder for a JVM phone: {0}; set TMPDIR to a writable folder")]
    NoScratch(io::Error),
    #[error("{java} does not start: it {why}")]
    BrokenJava { java: Java, why: String },
    #[error(
        "apps cannot be confined on this machine: {0}; to run an APK that you trust without \
         confinement, give --jvm-unconfined"
    )]
    NoConfinement(String),
}

#[derive(Debug)]
pub(crate) struct Launcher {
    pub settings: Settings,
    pub runtime: Runtime,
    java: Java,
}

/// What one start of a Java program may reach, besides the JDK and the program itself.
pub(crate) struct Permissions<'r> {
    pub readable: Vec<PathBuf>,
    pub meter: &'r ResourceMeter,
    pub allows_network: bool,
}

impl Launcher {
    pub async fn new(settings: Settings) -> Result<Self, SetupError> {
        let java = Java::find(JavaUse::Running)?;
        let runtime = Runtime::open(&settings.runtime)?;
        try_out(&java, &settings).await?;
        Ok(Self { settings, runtime, java })
    }

    /// Still lacks the main class and its arguments. Makes the working folder.
    pub fn command(&self, program: &Program, reach: Permissions<'_>) -> io::Result<Command> {
        let (ResourceMeter { caps, folder }, installed) =
            (reach.meter, self.runtime.folder(program));
        let temporary = folder.join("tmp");
        fs::create_dir_all(&temporary)?;
        let sandbox = Sandbox {
            readable: [vec![installed.clone()], reach.readable].concat(),
            writable: vec![folder.clone()],
            allows_network: reach.allows_network,
            max_memory_bytes: Some((caps.memory_mib << 20) * BACKSTOP_FACTOR),
            max_file_bytes: Some((caps.disk_mib << 20) * BACKSTOP_FACTOR),
        };
        let mut command = java_command(&self.java, &self.settings, &sandbox);
        command.args(program.java_options(&installed)).current_dir(folder);
        command.args(["-Djava.io.tmpdir=", "-Duser.home="].map(|name| with_path(name, &temporary)));
        Ok(command)
    }
}

pub(crate) fn with_path(option: &str, path: &Path) -> OsString {
    [option.as_ref(), path.as_os_str()].into_iter().collect()
}

fn java_command(java: &Java, settings: &Settings, sandbox: &Sandbox) -> Command {
    let mut command = if settings.is_confined {
        sandbox.command(&settings.tapswarm, &java.tool("java")).into()
    } else {
        Command::new(java.tool("java"))
    };
    command.env_clear().envs(ENVIRONMENT).stdout(Stdio::null());
    command
}

/// Proves that a JVM starts as a phone's would, before any campaign counts on it.
pub(crate) async fn try_out(java: &Java, settings: &Settings) -> Result<(), SetupError> {
    Scratch::new().map_err(SetupError::NoScratch)?;
    let start = async |settings: &Settings| {
        let mut command = java_command(java, settings, &Sandbox::default());
        command.args(["-XX:-UsePerfData", "-Xmx16m", "-version"]);
        match process::run(command, None, TRIAL_DEADLINE).await {
            Ok(ending) if ending.code() == Some(0) => Ok(()),
            Ok(ending) => Err(ending.to_string()),
            Err(error) => Err(format!("cannot be run ({error})")),
        }
    };
    let Err(why) = start(settings).await else { return Ok(()) };
    match start(&Settings { is_confined: false, ..settings.clone() }).await {
        Ok(()) => Err(SetupError::NoConfinement(format!("a confined JVM {why}"))),
        Err(why) => Err(SetupError::BrokenJava { java: java.clone(), why }),
    }
}
