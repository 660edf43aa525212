//! Gets JVM phones for a command, as its operator allows them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use tapswarm_jvm::{JvmRack, MAX_JVM_PHONES, Settings, Translation};

use crate::exit::{Failure, OrFailure};
use crate::terminal;

pub const CLASSES_FILE: &str = "classes.jar";

/// These are no keys of a campaign file, and `submit` lacks them: whoever runs the machine decides.
#[derive(Default, PartialEq, clap::Args)]
pub struct JvmArgs {
    /// Let the app use this machine's network, for example to reach a test back end
    #[arg(long, env = "TAPSWARM_JVM_NETWORK", help_heading = "JVM phones")]
    jvm_network: bool,
    /// Run the app without a sandbox, with all of this user's rights. This is for machines that
    /// cannot confine it
    #[arg(long, env = "TAPSWARM_JVM_UNCONFINED", help_heading = "JVM phones")]
    jvm_unconfined: bool,
}

impl JvmArgs {
    pub fn settings(&self) -> Settings {
        Settings {
            is_confined: !self.jvm_unconfined,
            allows_network: self.jvm_network,
            ..Settings::from_env()
        }
    }

    pub async fn rack(&self, phones: u32) -> Result<JvmRack, Failure> {
        if phones > MAX_JVM_PHONES {
            return Err(Failure::bad_input(format!(
                "one process runs at most {MAX_JVM_PHONES} JVM phones; a fleet can have more"
            )));
        }
        if self.jvm_unconfined {
            tracing::warn!("apps run unconfined, so they can do anything that this user can");
        }
        JvmRack::new(self.settings(), phones).await.or_trouble()
    }
}

pub async fn translate(rack: &JvmRack, apks: &[PathBuf]) -> Result<Arc<Translation>, Failure> {
    let announce = || terminal::tell("translating the app's code, once for this APK");
    match rack.translate(apks, announce).await {
        Err(error) if error.is_bad_input() => Err(error).or_bad_input(),
        translation => translation.or_trouble(),
    }
}

pub fn save_classes(translation: &Translation, path: &Path) -> Result<(), Failure> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    let copied = folder.and_then(|()| fs::copy(translation.classes(), path));
    copied.map(drop).with_context(|| format!("cannot write {}", path.display())).or_trouble()
}

/// For a failure to find any phone behind adb.
pub fn suggest(failure: Failure) -> Failure {
    failure.advising("to run an APK with no phone, run `tapswarm jvm fetch` once and add --jvm")
}
