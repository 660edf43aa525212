//! `tapswarm agent`.

use tapswarm_device::agent::{default_jar_path, fetch};

use crate::exit::{Exit, Failure, OrFailure};
use crate::runtime::Clock;
use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Download the agent (u2.jar, from the uiautomator2 wheel) with pip, and check its hash
    ///
    /// It is kept at TAPSWARM_AGENT_JAR, or else in the user's cache folder.
    Fetch,
}

pub fn execute(Command::Fetch: Command) -> Result<Exit, Failure> {
    let path = default_jar_path();
    Clock::Real.block_on(async { fetch(&path).await.or_trouble() })?;
    terminal::print(path.display())?;
    Ok(Exit::Clean)
}
