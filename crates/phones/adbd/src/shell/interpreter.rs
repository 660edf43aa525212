//! Runs scripts.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use futures::future::{BoxFuture, join_all};
use tokio::sync::{mpsc, watch};

use super::parser::parse;
use super::syntax::{Body, Command, CommandList, Job, Mode, Pipeline, Redirection, Word};
use super::{Chunk, Sink, Source, pipe};
use crate::android::{DeviceState, Running};
use crate::commands;

/// Of a command's arguments together, and of what a filter such as `tail` holds.
pub(crate) const MAX_TEXT_BYTES: usize = 16 << 20;
/// A level takes up to 100 KB of a thread's stack in a debug build.
const MAX_DEPTH: usize = 12;
const MAX_SUBSHELLS: usize = 1000;

/// Ends the shell or subshell, with this status.
pub(crate) struct Exit(pub u8);

/// A clone is a subshell.
#[derive(Clone)]
pub(crate) struct Shell {
    pub phone: DeviceState,
    pub stdin: Source,
    pub stdout: Sink,
    pub stderr: Sink,
    /// What `/dev/tty` leads to.
    pub terminal: Option<Sink>,
    /// All count as exported.
    pub variables: BTreeMap<String, String>,
    /// Absent for a lone command, since the shell gives way to it instead of waiting for it.
    pub command_line: Option<Arc<str>>,
    pub(super) status: u8,
    /// Of the last `$(…)`, which is that of a command with assignments alone.
    pub(super) substituted_status: u8,
    /// Closes when the host leaves.
    hangup: watch::Receiver<()>,
    depth: usize,
    /// Shared by all subshells of one session, so that its count is theirs.
    family: Arc<()>,
}

impl Shell {
    pub fn new(
        phone: DeviceState,
        stdin: Source,
        host: mpsc::Sender<Chunk>,
        has_terminal: bool,
        hangup: watch::Receiver<()>,
    ) -> Self {
        let variables = [
            ("HOME", "/"),
            ("USER", "shell"),
            ("TMPDIR", "/data/local/tmp"),
            ("EXTERNAL_STORAGE", "/sdcard"),
        ];
        Self {
            phone,
            stdin,
            stdout: Sink::to(host.clone()),
            terminal: has_terminal.then(|| Sink::to(host.clone())),
            stderr: Sink::Pipe { sender: host, is_error: true },
            variables: variables.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
            command_line: None,
            status: 0,
            substituted_status: 0,
            hangup,
            depth: 0,
            family: Arc::default(),
        }
    }

    /// Runs `command`, or without one each line of standard input. Returns the exit status.
    pub async fn session(mut self, command: &str, is_interactive: bool) -> u8 {
        let ended = async {
            if !command.is_empty() {
                return self.evaluate(command).await;
            }
            loop {
                self.stdout.write(if is_interactive { b"simulator:/ $ " } else { b"" }).await?;
                let Some(line) = self.stdin.line(MAX_TEXT_BYTES).await else { return Ok(()) };
                self.evaluate(&String::from_utf8_lossy(&line)).await?;
            }
        };
        ended.await.map_or_else(|Exit(status)| status, |()| self.status)
    }

    /// For a command that runs another. Absent beyond the limit.
    pub fn nested(&self) -> Option<Self> {
        (self.depth < MAX_DEPTH).then(|| Self { depth: self.depth + 1, ..self.clone() })
    }

    pub async fn complain(&self, problem: &str) -> Result<(), Exit> {
        self.stderr.write(format!("/system/bin/sh: {problem}\n").as_bytes()).await
    }

    async fn evaluate(&mut self, text: &str) -> Result<(), Exit> {
        match parse(text, 0) {
            Ok(script) => {
                self.command_line = lone_command(&script).is_none().then(|| text.into());
                self.script(&script).await
            }
            Err(problem) => {
                self.status = 1;
                self.complain(&problem).await
            }
        }
    }

    pub(super) async fn subshell(mut self, script: &CommandList) -> u8 {
        self.script(script).await.map_or_else(|Exit(status)| status, |()| self.status)
    }

    fn script<'s>(&'s mut self, script: &'s CommandList) -> BoxFuture<'s, Result<(), Exit>> {
        Box::pin(async move {
            // An endless loop must not keep the other phones waiting.
            tokio::task::coop::consume_budget().await;
            if self.depth == MAX_DEPTH || Arc::strong_count(&self.family) > MAX_SUBSHELLS {
                self.complain("nested too deeply").await?;
                return Err(Exit(1));
            }
            self.depth += 1;
            for job in script {
                if job.is_background {
                    self.start(job).await?;
                    continue;
                }
                for pipeline in &job.pipelines {
                    if pipeline.after_success.is_none_or(|wanted| wanted == (self.status == 0)) {
                        self.pipeline(pipeline).await?;
                    }
                }
            }
            self.depth -= 1;
            Ok(())
        })
    }

    async fn start(&mut self, job: &Job) -> Result<(), Exit> {
        let Some(process) = Running::start(&self.phone, &["sh".to_owned()]) else {
            self.complain("can't fork - try again").await?;
            return Err(Exit(1));
        };
        self.variables.insert("!".to_owned(), process.pid.to_string());
        self.status = 0;
        let script = vec![Job { is_background: false, ..job.clone() }];
        let child = Self { stdin: Source::of(Vec::new()), terminal: None, ..self.clone() };
        let mut hangup = self.hangup.clone();
        tokio::spawn(async move {
            tokio::select! {
                () = child.finish(&script) => {}
                _ = hangup.changed() => {}
                () = process.lifeline().ended() => {}
            }
        });
        Ok(())
    }

    /// A lone command lets go of the outputs that it redirects, so their reader need not wait.
    fn finish(mut self, script: &CommandList) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            match lone_command(script) {
                Some(command) => drop(self.redirected(command).await),
                None => drop(self.subshell(script).await),
            }
        })
    }

    async fn pipeline(&mut self, pipeline: &Pipeline) -> Result<(), Exit> {
        if let [command] = &*pipeline.commands {
            self.status = self.command(command).await?;
        } else {
            let (mut stages, mut stdin) = (Vec::new(), self.stdin.clone());
            for (command, number) in pipeline.commands.iter().zip(1..) {
                let (sender, output) = pipe();
                let is_last = number == pipeline.commands.len();
                let stdout = if is_last { self.stdout.clone() } else { Sink::to(sender) };
                let mut child =
                    Self { stdin: mem::replace(&mut stdin, output), stdout, ..self.clone() };
                stages.push(
                    async move { child.command(command).await.unwrap_or_else(|exit| exit.0) },
                );
            }
            self.status = join_all(stages).await.pop().unwrap_or_default();
        }
        if pipeline.is_negated {
            self.status = u8::from(self.status == 0);
        }
        Ok(())
    }

    async fn command(&mut self, command: &Command) -> Result<u8, Exit> {
        let saved = (self.stdin.clone(), self.stdout.clone(), self.stderr.clone());
        let ran = self.redirected(command).await;
        (self.stdin, self.stdout, self.stderr) = saved;
        ran
    }

    /// Leaves the command's redirections in place.
    async fn redirected(&mut self, command: &Command) -> Result<u8, Exit> {
        for redirection in &command.redirections {
            let target = self.expand_whole(&redirection.target).await?;
            if let Err(problem) = self.redirect(redirection, target) {
                return self.complain(&problem).await.map(|()| 1);
            }
        }
        self.body(&command.body).await
    }

    fn redirect(&mut self, redirection: &Redirection, path: String) -> Result<(), String> {
        let sink = match (redirection.mode, path.as_str()) {
            (Mode::Read, _) => {
                let content = self.phone.lock().files.read(&path);
                let content = content.map_err(|error| format!("can't open {path}: {error}"))?;
                self.stdin = Source::of(content.to_vec());
                return Ok(());
            }
            (Mode::Duplicate, "1") | (_, "/dev/stdout") => self.stdout.clone(),
            (Mode::Duplicate, "2") | (_, "/dev/stderr") => self.stderr.clone(),
            (Mode::Duplicate, "-") | (_, "/dev/null") => Sink::Null,
            (Mode::Duplicate, _) => return Err(format!(">&{path}: bad file descriptor")),
            (mode, _) => {
                let files = &mut self.phone.lock().files;
                let opened = match mode {
                    Mode::Append => files.append(&path, &[]),
                    _ => files.write(&path, Vec::new()),
                };
                opened.map_err(|error| format!("can't create {path}: {error}"))?;
                Sink::File { phone: self.phone.clone(), path }
            }
        };
        match redirection.descriptor {
            1 => self.stdout = sink,
            2 => self.stderr = sink,
            _ => {}
        }
        Ok(())
    }

    async fn body(&mut self, body: &Body) -> Result<u8, Exit> {
        let mut status = 0;
        match body {
            Body::Simple { assignments, words } => return self.simple(assignments, words).await,
            Body::Subshell(script) => status = self.clone().subshell(script).await,
            Body::Group(script) => status = self.status_of(script).await?,
            Body::If { branches, otherwise } => {
                for (condition, branch) in branches {
                    if self.status_of(condition).await? == 0 {
                        return self.status_of(branch).await;
                    }
                }
                status = self.status_of(otherwise).await?;
            }
            Body::Loop { while_success, condition, body } => {
                while (self.status_of(condition).await? == 0) == *while_success {
                    status = self.status_of(body).await?;
                }
            }
            Body::For { name, words, body } => {
                for value in self.expand(words).await? {
                    self.variables.insert(name.clone(), value);
                    status = self.status_of(body).await?;
                }
            }
        }
        Ok(status)
    }

    async fn status_of(&mut self, script: &CommandList) -> Result<u8, Exit> {
        self.script(script).await.map(|()| if script.is_empty() { 0 } else { self.status })
    }

    async fn simple(&mut self, assignments: &[(String, Word)], words: &[Word]) -> Result<u8, Exit> {
        self.substituted_status = 0;
        let arguments = self.expand(words).await?;
        let mut child = self.clone();
        for (name, value) in assignments {
            let value = child.expand_whole(value).await?;
            child.variables.insert(name.clone(), value);
        }
        let Some((name, rest)) = arguments.split_first() else {
            self.variables = child.variables;
            return Ok(child.substituted_status);
        };
        match name.as_str() {
            "exit" => Err(Exit(rest.first().map_or(self.status, |code| code.parse().unwrap_or(1)))),
            "exec" if !rest.is_empty() => Err(Exit(commands::run(child, rest).await?)),
            "export" => {
                let pairs = rest.iter().filter_map(|pair| pair.split_once('='));
                self.variables
                    .extend(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())));
                Ok(0)
            }
            "read" => {
                let line = self.stdin.line(MAX_TEXT_BYTES).await;
                let text = String::from_utf8_lossy(line.as_deref().unwrap_or_default());
                let name = rest.iter().find(|name| !name.starts_with('-'));
                self.variables
                    .insert(name.map_or("REPLY", |name| name).to_owned(), text.trim().to_owned());
                Ok(u8::from(line.is_none()))
            }
            _ => commands::run(child, &arguments).await,
        }
    }
}

fn lone_command(script: &CommandList) -> Option<&Command> {
    let [job] = &script[..] else { return None };
    let [pipeline] = &job.pipelines[..] else { return None };
    pipeline.commands.first().filter(|_| pipeline.commands.len() == 1)
}
