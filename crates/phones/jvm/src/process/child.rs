//! Starts a process, and gives it a task that ends it when its owner lets go or it breaks a cap.

use std::future::pending;
use std::io;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::process::{self, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

use super::{Ending, ExitCause, ResourceMeter};

const KEPT_ERROR_BYTES: usize = 8 << 10;
/// For the last of its standard error, which a grandchild might hold open.
const DRAIN_PATIENCE: Duration = Duration::from_secs(2);
/// Leads the child's process group, and kills that group when its input closes, which happens
/// however tapswarm ends. The kernel's own signal on a parent's death would not do: it follows the
/// thread that started the child, and the child can shed it by a second `execve`.
const GUARD: &str = "trap '' HUP INT TERM; read -r line; kill -s KILL 0";

/// Dropping it kills the process.
pub(crate) struct Child {
    pub pid: u32,
    pub input: Option<ChildStdin>,
    pub output: Option<ChildStdout>,
    stop: mpsc::Sender<ExitCause>,
    ending: watch::Receiver<Option<Ending>>,
}

/// Runs a command that takes no input to its end.
pub(crate) async fn run(
    mut command: Command,
    meter: Option<ResourceMeter>,
    deadline: Duration,
) -> io::Result<Ending> {
    command.stdin(Stdio::null());
    Ok(Child::spawn(command, meter)?.end_within(deadline).await)
}

impl Child {
    /// A group of its own also keeps a terminal's Ctrl-C from the child, so that a campaign can
    /// wind up.
    pub fn spawn(mut command: Command, meter: Option<ResourceMeter>) -> io::Result<Self> {
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", GUARD]).env_clear().current_dir("/").process_group(0);
        let guard =
            guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let pid_of = |child: &process::Child| child.id().ok_or(io::ErrorKind::NotFound);
        command.process_group(pid_of(&guard)? as i32).stderr(Stdio::piped());
        let mut process = command.spawn()?;
        let (pid, input, output) = (pid_of(&process)?, process.stdin.take(), process.stdout.take());
        let ((stop, stopped), (ended, ending)) = (mpsc::channel(1), watch::channel(None));
        tokio::spawn(async move {
            ended.send_replace(Some(supervise(process, pid, guard, meter, stopped).await));
        });
        Ok(Self { pid, input, output, stop, ending })
    }

    /// Returns once the process is gone. If it had ended before, that is the cause.
    pub async fn end(&mut self, cause: ExitCause) -> Ending {
        // It fails only where the process is ending anyway.
        let _ = self.stop.try_send(cause);
        self.ended().await
    }

    pub async fn end_within(&mut self, deadline: Duration) -> Ending {
        match timeout(deadline, self.ended()).await {
            Ok(ending) => ending,
            Err(_) => self.end(ExitCause::TimedOut(deadline)).await,
        }
    }

    async fn ended(&mut self) -> Ending {
        let ending = self.ending.wait_for(Option::is_some).await.ok().and_then(|seen| seen.clone());
        ending.unwrap_or(Ending { cause: ExitCause::Stopped, errors: String::new() })
    }
}

async fn supervise(
    mut process: process::Child,
    pid: u32,
    mut guard: process::Child,
    meter: Option<ResourceMeter>,
    mut stopped: mpsc::Receiver<ExitCause>,
) -> Ending {
    let (mut errors, mut tail) = (process.stderr.take(), Vec::new());
    let breach = async {
        match &meter {
            Some(meter) => meter.until_breach(pid).await,
            None => pending().await,
        }
    };
    let listen = async {
        keep_tail(&mut errors, &mut tail).await;
        pending().await
    };
    let cause = tokio::select! {
        biased;
        status = process.wait() => status.map_or(ExitCause::Stopped, ExitCause::Exited),
        cause = stopped.recv() => cause.unwrap_or(ExitCause::Stopped),
        breach = breach => ExitCause::Broke(breach),
        never = listen => never,
    };
    // Either fails only for a process that is gone. Waiting for the guard closes its input.
    let _ = (process.kill().await, guard.wait().await);
    let _ = timeout(DRAIN_PATIENCE, keep_tail(&mut errors, &mut tail)).await;
    let is_unprintable = |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t');
    Ending { cause, errors: String::from_utf8_lossy(&tail).replace(is_unprintable, "") }
}

async fn keep_tail(errors: &mut Option<ChildStderr>, tail: &mut Vec<u8>) {
    let Some(errors) = errors else { return };
    let mut chunk = [0; 4096];
    while let Ok(length @ 1..) = errors.read(&mut chunk).await {
        tail.extend(&chunk[..length]);
        tail.drain(..tail.len().saturating_sub(KEPT_ERROR_BYTES));
    }
}
