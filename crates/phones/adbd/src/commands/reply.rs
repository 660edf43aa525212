//! What a command prints, and how it ends.

use crate::shell::{Exit, Shell};

/// `Err` is a reply too: one that cut the command short.
pub(super) type Answer = Result<Reply, Reply>;

#[derive(Default)]
pub(super) struct Reply {
    pub stdout: Vec<u8>,
    pub stderr: String,
    pub status: u8,
    /// The shell that ran the command ends with it.
    pub is_fatal: bool,
}

pub(super) fn say(stdout: impl Into<Vec<u8>>) -> Answer {
    Ok(Reply { stdout: stdout.into(), ..Reply::default() })
}

pub(super) fn say_lines(lines: impl IntoIterator<Item: AsRef<str>>) -> Answer {
    say(lines.into_iter().map(|line| format!("{}\n", line.as_ref())).collect::<String>())
}

pub(super) fn done() -> Answer {
    Ok(Reply::default())
}

impl Reply {
    pub fn status(status: u8) -> Self {
        Self { status, ..Self::default() }
    }

    pub fn error(status: u8, line: impl AsRef<str>) -> Self {
        Self { stderr: format!("{}\n", line.as_ref()), ..Self::status(status) }
    }

    /// A failure that the command reports on standard output.
    pub fn refusal(status: u8, line: impl AsRef<str>) -> Self {
        Self { stdout: format!("{}\n", line.as_ref()).into(), ..Self::status(status) }
    }

    /// What the shell says when its child gets SIGKILL.
    pub fn killed() -> Self {
        Self::error(137, "Killed ")
    }

    /// A Java exception that escaped from a system service's command.
    pub fn exception(api_level: u32, verb: &str, exception: &str) -> Self {
        let heading = match api_level {
            30.. => format!("\nException occurred while executing '{verb}':\n"),
            26.. => "\nException occurred while executing:\n".to_owned(),
            _ => String::new(),
        };
        let frame = "\tat android.os.ShellCommand.exec(ShellCommand.java:38)";
        Self::error(255, format!("{heading}{exception}\n{frame}"))
    }

    pub fn illegal_argument(api_level: u32, verb: &str, problem: &str) -> Self {
        Self::exception(api_level, verb, &format!("java.lang.IllegalArgumentException: {problem}"))
    }

    pub fn unknown_command(verb: &str) -> Self {
        Self::refusal(255, format!("Unknown command: {verb}"))
    }

    /// Adds the trouble with one operand, after which the command goes on.
    pub fn complain(&mut self, line: String) {
        self.stderr += &line;
        self.stderr.push('\n');
        self.status = 1;
    }

    pub async fn deliver(self, shell: &Shell) -> Result<u8, Exit> {
        shell.stdout.write(&self.stdout).await?;
        shell.stderr.write(self.stderr.as_bytes()).await?;
        if self.is_fatal { Err(Exit(self.status)) } else { Ok(self.status) }
    }
}

impl From<Exit> for Reply {
    fn from(Exit(status): Exit) -> Self {
        Self { is_fatal: true, ..Self::status(status) }
    }
}
