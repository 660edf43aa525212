//! `tapswarm jvm`.

use std::path::PathBuf;

use super::{CLASSES_FILE, JvmArgs, save_classes, translate};
use crate::exit::{Exit, Failure, OrFailure};
use crate::runtime::Clock;
use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Download the jars that JVM phones need with Maven, verify them, and compile the runtime
    ///
    /// It needs a JDK 21 or later and Maven. The result is kept at TAPSWARM_JVM_HOME, or else in the
    /// user's cache folder. Run it again after an upgrade.
    Fetch,
    /// Write an APK's classes as a jar, which JaCoCo needs to report on a campaign's .exec files
    #[command(after_help = "Example:
  tapswarm jvm classes --apk app.apk
  java -jar jacococli.jar report results/coverage/*.exec --classfiles classes.jar --html html")]
    Classes {
        /// The campaign's APK; repeat it for split APKs
        #[arg(long, value_name = "FILE", required = true)]
        apk: Vec<PathBuf>,
        /// The jar to write
        #[arg(long, value_name = "FILE", default_value = CLASSES_FILE)]
        out: PathBuf,
        #[command(flatten)]
        confinement: JvmArgs,
    },
}

pub fn execute(command: Command) -> Result<Exit, Failure> {
    let made = Clock::Real.block_on(async {
        match command {
            Command::Fetch => {
                let runtime = tapswarm_jvm::Settings::from_env().runtime;
                let announce =
                    |name: &str| terminal::tell(format_args!("fetching and compiling the {name}"));
                tapswarm_jvm::fetch(&runtime, announce).await.or_trouble()?;
                Ok(runtime)
            }
            Command::Classes { apk, out, confinement } => {
                let translation = translate(&confinement.rack(0).await?, &apk).await?;
                save_classes(&translation, &out).map(|()| out)
            }
        }
    })?;
    terminal::print(made.display()).map(|()| Exit::Clean)
}
