//! Exchanges lines with one runner. An exchange that is cancelled stays open, and the next call to
//! [`Runner::receive`] finishes it, so no reply is lost or taken for another's.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use super::{Reply, Request};
use crate::launcher::{Launcher, Permissions, with_path};
use crate::process::{Caps, Child, Ending, ExitCause, ResourceMeter};
use crate::runtime::RUNNER;

const CAPS: Caps = Caps { memory_mib: 2048, disk_mib: 1024, files: 50_000, threads: 1000 };
/// The runner finds a stuck main thread by itself, in a third of this.
const DEADLINE: Duration = Duration::from_secs(180);
/// A rack's phones all load Android at once, on however few cores.
const INSTALL_DEADLINE: Duration = Duration::from_secs(600);
/// For a process that has closed its output to end.
const EXIT_DEADLINE: Duration = Duration::from_secs(10);
const MAX_REPLY_BYTES: usize = 16 << 20;

/// How a runner was lost. Its process is gone.
#[derive(Debug)]
pub(crate) enum RunnerLoss {
    Ended(Ending),
    /// It wrote what is no reply.
    Garbled,
}

pub(crate) struct Runner {
    child: Child,
    meter: ResourceMeter,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    unsent: Vec<u8>,
    received: Vec<u8>,
    /// Set while a reply is owed.
    deadline: Option<Duration>,
}

impl Runner {
    /// The app can read `translation`, and write only to `home`.
    pub fn start(launcher: &Launcher, translation: &Path, home: &Path) -> io::Result<Self> {
        let meter = ResourceMeter { caps: CAPS, folder: home.to_owned() };
        let allows_network = launcher.settings.allows_network;
        let reach =
            Permissions { readable: vec![translation.to_owned()], meter: &meter, allows_network };
        let (mut command, folder) =
            (launcher.command(&RUNNER, reach)?, launcher.runtime.folder(&RUNNER));
        command.arg(with_path("-javaagent:", &RUNNER.jar(&folder)));
        command.arg("tapswarm.runner.Main").arg(folder).arg(home);
        Self::spawn(command, meter)
    }

    pub(super) fn spawn(mut command: Command, meter: ResourceMeter) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = Child::spawn(command, Some(meter.clone()))?;
        let pipes = child.input.take().zip(child.output.take().map(BufReader::new));
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { child, meter, input, output, unsent: vec![], received: vec![], deadline: None })
    }

    pub fn owes_reply(&self) -> bool {
        self.deadline.is_some()
    }

    /// Only when no reply is owed. The request leaves during [`Self::receive`].
    pub fn send(&mut self, request: &Request<'_>) -> serde_json::Result<()> {
        debug_assert!(!self.owes_reply());
        self.unsent = serde_json::to_vec(request)?;
        self.unsent.push(b'\n');
        let is_install = matches!(request, Request::Install { .. });
        self.deadline = Some(if is_install { INSTALL_DEADLINE } else { DEADLINE });
        Ok(())
    }

    pub async fn receive(&mut self) -> Result<Reply, RunnerLoss> {
        let deadline = self.deadline.unwrap_or(DEADLINE);
        match timeout(deadline, self.exchange()).await {
            Ok(Ok(())) => {}
            Ok(Err(_)) => {
                return Err(RunnerLoss::Ended(self.child.end_within(EXIT_DEADLINE).await));
            }
            Err(_) => {
                return Err(RunnerLoss::Ended(self.child.end(ExitCause::TimedOut(deadline)).await));
            }
        }
        let Ok(reply) = serde_json::from_slice::<Reply>(&self.received) else {
            self.stop().await;
            return Err(RunnerLoss::Garbled);
        };
        // An app that has run into the kernel's limits dies of ours, and not of a bug of its own.
        if reply.log.iter().any(|line| line.contains("FATAL EXCEPTION"))
            && let Some(breach) = self.meter.breach(self.child.pid).await
        {
            return Err(RunnerLoss::Ended(self.child.end(ExitCause::Broke(breach)).await));
        }
        (self.received, self.deadline) = (Vec::new(), None);
        Ok(reply)
    }

    /// Ends with a whole line, or with as much of one as is allowed.
    async fn exchange(&mut self) -> io::Result<()> {
        while !self.unsent.is_empty() {
            let length = self.input.write(&self.unsent).await?;
            self.unsent.drain(..length);
        }
        while !self.received.ends_with(b"\n") && self.received.len() < MAX_REPLY_BYTES {
            let mut rest = (&mut self.output).take((MAX_REPLY_BYTES - self.received.len()) as u64);
            if rest.read_until(b'\n', &mut self.received).await? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(())
    }

    /// Returns once the process is gone.
    pub async fn stop(&mut self) {
        self.child.end(ExitCause::Stopped).await;
    }
}
