//! `tapswarm doctor`: tries the phones and the services, and says how to mend what fails.

use std::error::Error;
use std::fmt::Display;
use std::path::PathBuf;

use futures::future::join_all;
use serde_json::json;
use tapswarm_config::settings::SettingsFile;
use tapswarm_core::{Serial, explain};
use tapswarm_device::agent::default_jar_path;
use tapswarm_device::{AdbRack, Finding};
use tapswarm_mubot::{Models, RtenRuntime};
use tapswarm_phone::{Attached, Connection, Rack};
use uuid::Uuid;

use crate::exit::{Exit, Failure, OrFailure};
use crate::jvm::JvmArgs;
use crate::runtime::Clock;
use crate::terminal;

const WITHOUT_PHONES: &str = "to check JVM phones instead, give --jvm";

#[derive(clap::Args)]
#[command(after_help = "\
A service is checked if a flag, an environment variable or the settings file names it. JVM phones
are checked if you give --jvm, or if `tapswarm jvm fetch` has been run.

Exit status:
  0 no check failed   2 bad usage   3 a check failed")]
pub struct Args {
    /// Check this phone; repeat it for more [default: all that adb sees]
    #[arg(long)]
    serial: Vec<Serial>,
    /// Skip the phone checks, for example on a machine that has no phones
    #[arg(long, conflicts_with = "serial")]
    no_phones: bool,
    /// Check JVM phones, and skip adb's phones unless --serial names them
    #[arg(long, env = "TAPSWARM_JVM")]
    jvm: bool,
    /// Check that this model file loads, as well as the built-in model; repeat it for more
    #[arg(long, value_name = "FILE")]
    bundle: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    _settings: SettingsFile,
    #[cfg(feature = "fleet")]
    #[command(flatten)]
    services: crate::fleet::doctor::Services,
    #[command(flatten)]
    confinement: JvmArgs,
}

/// A phone's serial, `JVM phones` or `services`, and what was found.
type Subject = (String, Vec<Finding>);

pub fn execute(args: Args) -> Result<Exit, Failure> {
    let subjects = Clock::Real.block_on(async {
        let skips_adb = args.no_phones || (args.jvm && args.serial.is_empty());
        let mut subjects = if skips_adb { Vec::new() } else { phones(&args.serial).await? };
        let jvm = args.confinement.settings();
        if args.jvm || (jvm.runtime.exists() && !args.no_phones) {
            subjects.push(("JVM phones".to_owned(), tapswarm_jvm::examine(&jvm).await));
        }
        let models = Models::load(&args.bundle, RtenRuntime::start);
        let services = [finding(
            "model",
            models,
            "it loads",
            "give a model file that `python -m training` wrote",
        )];
        #[cfg(not(feature = "fleet"))]
        terminal::tell("note: this build lacks the Cargo feature `fleet`, so it checks no server");
        #[cfg(feature = "fleet")]
        let services = [&services[..], &args.services.examine().await?].concat();
        subjects.push(("services".to_owned(), Vec::from_iter(services)));
        Ok(subjects)
    })?;
    let (mut lines, mut rows, mut is_well) = (Vec::new(), Vec::new(), true);
    for (subject, findings) in &subjects {
        lines.push(subject.clone());
        for (check, result) in findings {
            let (grade, detail) = match result {
                Ok(detail) => ("ok", detail),
                // Shell commands stand in for the agent, and a SIM keeps nothing from working.
                Err(fix) if ["agent", "sim"].contains(check) => ("warning", fix),
                Err(fix) => ("FAILED", fix),
            };
            is_well &= grade != "FAILED";
            lines.push(format!("  {grade:<8}{check:<10}{detail}"));
            rows.push(json!({"subject": subject, "check": check, "result": grade.to_lowercase(), "detail": detail}));
        }
    }
    terminal::print(if args.json { format!("{:#}", json!(rows)) } else { lines.join("\n") })?;
    Ok(if is_well { Exit::Clean } else { Exit::Trouble })
}

async fn phones(wanted: &[Serial]) -> Result<Vec<Subject>, Failure> {
    let rack = &AdbRack::from_env(Some(default_jar_path())).or_bad_input()?;
    let failed = |subject: &dyn Display, fix: &dyn Display| {
        (subject.to_string(), vec![("adb", Err(fix.to_string()))])
    };
    // One that cannot be connected to is not listed, which is told below.
    join_all(wanted.iter().map(|serial| rack.connect(serial))).await;
    let mut attached = match rack.list().await {
        Ok(attached) => attached,
        Err(error) => {
            return Ok(vec![failed(&"phones", &format_args!("{error}; {WITHOUT_PHONES}"))]);
        }
    };
    attached.retain(|phone| wanted.is_empty() || wanted.contains(&phone.serial));
    let absent =
        wanted.iter().filter(|serial| attached.iter().all(|phone| phone.serial != **serial));
    let mut subjects: Vec<_> =
        absent.map(|serial| failed(serial, &"adb does not list it; check the cable")).collect();
    if attached.is_empty() && wanted.is_empty() {
        subjects.push(failed(
            &"phones",
            &format_args!("adb sees no phone; plug one in with USB debugging on; {WITHOUT_PHONES}"),
        ));
    }
    let mark = Uuid::now_v7().as_u64_pair().1;
    let examine = async |Attached { serial, connection }| match connection {
        Connection::Unusable(fix) => failed(&serial, &fix),
        Connection::Ready => match rack.examine(&serial, mark).await {
            Ok(findings) => (serial.to_string(), findings),
            Err(error) => failed(&serial, &error),
        },
    };
    subjects.extend(join_all(attached.into_iter().map(examine)).await);
    Ok(subjects)
}

pub fn finding<T>(
    check: &'static str,
    result: Result<T, impl Error>,
    well: &str,
    fix: &str,
) -> Finding {
    let result = result.map_err(|error| format!("{}; {fix}", explain(&error)));
    (check, result.map(|_| well.to_owned()))
}
