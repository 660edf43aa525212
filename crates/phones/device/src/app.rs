//! The app under test on one phone: what it declares, and starting and stopping it.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use tapswarm_core::{Cause, Component, INTENT_SCHEME, Package, PhoneInfo};
use tapswarm_phone::{App, PhoneError};

use crate::adb::{Device, Output, QUICK, ShellCommand};
use crate::install::install;
use crate::output::package::{self, Installed};
use crate::{Apk, PhoneSpec, system, unpack};

/// `am start -W` returns once the first frame is drawn.
const LAUNCH_DEADLINE: Duration = Duration::from_secs(30);
/// Before Android 7 each `pm` starts a runtime of its own.
const PACKAGE_DEADLINE: Duration = Duration::from_secs(60);
const GRANTS_PER_SCRIPT: usize = 6;
const FIRST_API_WITH_RUNTIME_PERMISSIONS: u32 = 23;
const MAX_PULLED_APK_BYTES: usize = 512 << 20;
/// The intent of a home screen's icon, with `NEW_TASK | RESET_TASK_IF_NEEDED`.
const START: &str = "am start -W -a android.intent.action.MAIN \
                     -c android.intent.category.LAUNCHER -f 0x10200000 -n";
const START_INTENT: &str = "am start -W -p";
const VIEW: &str = "am start -W -a android.intent.action.VIEW -p";
/// `am kill` spares an app until it has stopped, which is when it saves its state.
const GO_HOME: &str = "input keyevent KEYCODE_HOME; sleep 2";
/// The broadcast returns once the app's receiver has appended to the file.
const ASK_FOR_COVERAGE: &str = "am broadcast -a tapswarm.DUMP_COVERAGE -p";
const COVERAGE_FILE: &str = "files/tapswarm.exec";
const JACOCO_MAGIC: [u8; 3] = [0x01, 0xc0, 0xc0];
const RESOLVE: &str = "cmd package resolve-activity --brief -a android.intent.action.MAIN \
                       -c android.intent.category.LAUNCHER";

pub(crate) struct InstalledApp {
    device: Device,
    package: Package,
    /// The one in front.
    user: u32,
    launcher: String,
    aliases: BTreeMap<String, String>,
    pub version: Option<String>,
    pub activities: Vec<String>,
    pub processes: Vec<String>,
    pub strings: Vec<String>,
    pub links: Vec<String>,
}

impl InstalledApp {
    /// Installs the app's APKs, if it has any, and learns what it declares.
    pub async fn set_up(device: &Device, phone: &PhoneInfo, app: &App) -> Result<Self, PhoneError> {
        let (package, user) = (&app.package, system::current_user(device).await?);
        let apk = if app.apks.is_empty() {
            read_from_phone(device, package).await?
        } else {
            let density = system::density(device).await?;
            let spec = PhoneSpec { api_level: phone.api_level, abis: phone.abis.clone(), density };
            let (apk, paths) = read_apk(app.apks.clone(), spec).await?;
            if apk.package != *package {
                let found = apk.package;
                return Err(PhoneError::refused(format!(
                    "the APK holds {found}, not {package}; give the APK of the app to be tested"
                )));
            }
            install(device, phone, &apk, &paths).await?;
            Some(apk)
        };
        let listed = describe(device, package, user).await?;
        let declared = apk.as_ref().and_then(|apk| apk.launcher.clone());
        let launcher = resolve_launcher(device, package).await?.or(declared).or(listed.launcher);
        let mut installed = Self {
            device: device.clone(),
            package: package.clone(),
            user,
            launcher: launcher.ok_or_else(|| {
                PhoneError::refused(format!(
                    "{package} has no launcher activity; give an app that has an icon to start it"
                ))
            })?,
            aliases: BTreeMap::new(),
            version: listed.version,
            activities: listed.activities,
            processes: vec![package.to_string()],
            strings: Vec::new(),
            links: Vec::new(),
        };
        if let Some(apk) = apk {
            installed.version = installed.version.or(apk.version);
            installed.activities = apk.activities;
            installed.aliases = apk.aliases;
            installed.strings = apk.strings;
            installed.links = apk.links;
            installed.processes.extend(apk.processes);
        }
        Ok(installed)
    }

    /// Android names an activity by the alias through which it was started.
    pub fn resolve_alias(&self, mut component: Component) -> Component {
        if component.package == self.package.as_str()
            && let Some(target) = self.aliases.get(&component.class)
        {
            component.class.clone_from(target);
        }
        component
    }

    pub async fn launch(&mut self) -> Result<(), PhoneError> {
        let mut output = self.start().await?;
        // An app that changes its icon disables one alias and enables another.
        if output.text().contains("does not exist") {
            apk_paths(&self.device, &self.package).await?;
            if let Some(launcher) = resolve_launcher(&self.device, &self.package).await? {
                self.launcher = launcher;
                output = self.start().await?;
            }
        }
        self.judge_start(&output)
    }

    pub async fn open(&self, link: &str) -> Result<(), PhoneError> {
        let script = match link.starts_with(INTENT_SCHEME) {
            true => ShellCommand::new(START_INTENT, &[&self.package, &link]),
            false => ShellCommand::new(VIEW, &[&self.package, &"-d", &link]),
        };
        let output = self.device.run("opening a link", &script, LAUNCH_DEADLINE).await?;
        let failure = |_| PhoneError::failed(format!("{link} did not open: {}", output.excerpt()));
        self.judge_start(&output).map_err(failure)
    }

    pub async fn leave_and_return(&self, kills: bool) -> Result<(), PhoneError> {
        let mut script = ShellCommand::new(GO_HOME, &[]);
        if kills {
            script = script.then("am kill", &[&self.package]);
        }
        let script = script.then(START, &[&self.component()]);
        self.judge_start(
            &self.device.run("leaving the app for a moment", &script, LAUNCH_DEADLINE).await?,
        )
    }

    pub async fn coverage(&self) -> Result<Vec<u8>, PhoneError> {
        let (what, package) = ("collecting coverage", &self.package);
        self.device.run(what, &ShellCommand::new(ASK_FOR_COVERAGE, &[package]), QUICK).await?;
        let take = ShellCommand::new("run-as", &[package, &"cat", &COVERAGE_FILE])
            .then("run-as", &[package, &"rm", &COVERAGE_FILE]);
        let output = self.device.run(what, &take, QUICK).await?;
        if output.0.starts_with(&JACOCO_MAGIC) {
            Ok(output.0)
        } else if output.text().contains("run-as:") {
            Err(PhoneError::failed(format!(
                "coverage needs a debuggable build: {}",
                output.excerpt()
            )))
        } else {
            Ok(Vec::new())
        }
    }

    fn component(&self) -> String {
        format!("{}/{}", self.package, self.launcher)
    }

    fn judge_start(&self, output: &Output) -> Result<(), PhoneError> {
        let text = output.text();
        let failure = || format!("{} did not start: {}", self.package, output.excerpt());
        if text.contains("Permission Denial") {
            Err(PhoneError::refused(format!("{}; export its launcher activity", failure())))
        } else if text.contains("Starting: ") && !text.lines().any(|line| line.starts_with("Error"))
        {
            Ok(())
        } else {
            Err(PhoneError::Failed(failure().into()))
        }
    }

    async fn start(&self) -> Result<Output, PhoneError> {
        let script =
            ShellCommand::new("am force-stop", &[&self.package]).then(START, &[&self.component()]);
        self.device.run("starting the app", &script, LAUNCH_DEADLINE).await
    }

    pub async fn stop(&self) -> Result<(), PhoneError> {
        let script = ShellCommand::new("am force-stop", &[&self.package]);
        self.device.run("stopping the app", &script, QUICK).await.map(drop)
    }

    pub async fn clear_data(&self) -> Result<(), PhoneError> {
        self.manage("clearing the app's data", "pm clear").await
    }

    pub async fn uninstall(&self) -> Result<(), PhoneError> {
        self.manage("uninstalling the app", "pm uninstall").await
    }

    /// By number, since `--user current` does nothing before Android 11.
    fn for_user(
        &self,
        script: ShellCommand,
        command: &'static str,
        words: &[&(dyn Display + Sync)],
    ) -> ShellCommand {
        let named: &[&(dyn Display + Sync)] = &[&"--user", &self.user];
        let is_named = self.user != 0 && command != "pm uninstall";
        script.then(command, &[if is_named { named } else { &[] }, words].concat())
    }

    async fn manage(&self, what: &str, command: &'static str) -> Result<(), PhoneError> {
        let script = self.for_user(ShellCommand::default(), command, &[&self.package]);
        let output = self.device.run(what, &script, PACKAGE_DEADLINE).await?;
        let failure = format!("{what} failed: {}", output.excerpt());
        match output.text() {
            text if package::is_success(&text) => Ok(()),
            text if text.contains("SecurityException") => Err(PhoneError::refused(format!(
                "{failure}; turn on \"Disable permission monitoring\" in the developer options"
            ))),
            _ => Err(PhoneError::Failed(failure.into())),
        }
    }

    /// Returns false if the phone lets adb grant nothing. Permissions that are not for users to
    /// grant fail one by one, harmlessly.
    pub async fn grant_permissions(&self, api_level: u32) -> Result<bool, PhoneError> {
        if api_level < FIRST_API_WITH_RUNTIME_PERMISSIONS {
            return Ok(true);
        }
        let missing = describe(&self.device, &self.package, self.user).await?.missing_permissions;
        for batch in missing.chunks(GRANTS_PER_SCRIPT) {
            let grant = |script: ShellCommand, name: &String| {
                self.for_user(script, "pm grant", &[&self.package, name])
            };
            let script = batch.iter().fold(ShellCommand::default(), grant);
            let output = self.device.run("granting permissions", &script, PACKAGE_DEADLINE).await?;
            if output.text().contains("GRANT_RUNTIME_PERMISSIONS") {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Also returns the APKs that fit the phone.
async fn read_apk(
    files: Vec<PathBuf>,
    phone: PhoneSpec,
) -> Result<(Apk, Vec<PathBuf>), PhoneError> {
    let read = move || unpack(&files, &phone).and_then(|paths| Ok((Apk::read(&paths)?, paths)));
    match tokio::task::spawn_blocking(read).await {
        Ok(read) => read.map_err(|error| PhoneError::Refused(Cause::of(error))),
        Err(error) => {
            Err(PhoneError::failed(Cause::new(format!("reading the APK failed: {error}"), error)))
        }
    }
}

/// Fails if the app is not installed.
async fn apk_paths(device: &Device, package: &Package) -> Result<Vec<String>, PhoneError> {
    let output =
        device.run("finding the app", &ShellCommand::new("pm path", &[package]), QUICK).await?;
    let text = output.text();
    let paths: Vec<_> = package::apk_paths(&text).map(str::to_owned).collect();
    if !paths.is_empty() {
        Ok(paths)
    } else if text.contains("Can't find service") || text.contains("Is the system running") {
        Err(PhoneError::failed("Android is still starting; try again in a moment"))
    } else {
        Err(PhoneError::refused(format!(
            "{package} is not installed on {}; install it, or give its APK with --apk",
            device.serial()
        )))
    }
}

/// Absent if the base APK cannot be copied or read.
async fn read_from_phone(device: &Device, package: &Package) -> Result<Option<Apk>, PhoneError> {
    let paths = apk_paths(device, package).await?;
    let read = async {
        let folder = tempfile::tempdir().map_err(|error| PhoneError::Failed(Cause::of(error)))?;
        let mut copies = Vec::new();
        let mut allowance = MAX_PULLED_APK_BYTES;
        // Feature splits declare activities, and those for a language or an ABI do not.
        for remote in paths.iter().filter(|path| !path.contains("/split_config.")) {
            let local = folder.path().join(format!("{}.apk", copies.len()));
            allowance -= device.pull(remote, &local, allowance).await?;
            copies.push(local);
        }
        read_apk(copies, PhoneSpec::default()).await
    };
    match read.await {
        Ok((apk, _)) => Ok(Some(apk)),
        Err(gone @ PhoneError::Gone(_)) => Err(gone),
        Err(error) => {
            tracing::debug!(serial = %device.serial(), %error, "taking activities from dumpsys");
            Ok(None)
        }
    }
}

async fn describe(device: &Device, package: &Package, user: u32) -> Result<Installed, PhoneError> {
    // Old releases print the categories of intent filters only with `-f`.
    let script = ShellCommand::new("dumpsys package -f", &[package]);
    Ok(package::installed(
        package,
        user,
        &device.run("describing the app", &script, QUICK).await?.text(),
    ))
}

/// Absent before Android 7, and for an app with several icons.
async fn resolve_launcher(
    device: &Device,
    package: &Package,
) -> Result<Option<String>, PhoneError> {
    let output =
        device.run("finding the launcher", &ShellCommand::new(RESOLVE, &[package]), QUICK).await?;
    let component = package::resolved(&output.text());
    Ok(component.filter(|resumed| resumed.package == package.as_str()).map(|resumed| resumed.class))
}
