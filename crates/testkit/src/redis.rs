//! A real Redis server of a test's own.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::{Process, free_port, project_root, tool, wait_until};

const CONFIG_FILE: &str = "redis.conf";

pub struct RedisServer {
    port: u16,
    arguments: Vec<String>,
    /// Declared before `folder`, so that it ends before its files go.
    process: Option<Process>,
    folder: TempDir,
}

#[derive(Default)]
pub struct RedisBackup(Vec<(PathBuf, Vec<u8>)>);

impl RedisServer {
    /// With an append-only file that is written before each reply, so [`Self::kill`] loses nothing.
    pub fn start() -> Self {
        Self::with(&[])
    }

    /// `arguments` come last, so they override the defaults.
    pub fn with(arguments: &[&str]) -> Self {
        Self::configured("", arguments)
    }

    /// `config` has the `sentinel` lines of its file.
    pub fn sentinel(config: &str, arguments: &[&str]) -> Self {
        Self::configured(config, &[arguments, &["--appendonly", "no", "--sentinel"]].concat())
    }

    fn configured(config: &str, arguments: &[&str]) -> Self {
        let mut server = Self {
            port: free_port(),
            arguments: arguments.iter().map(|&argument| argument.to_owned()).collect(),
            process: None,
            folder: TempDir::new().expect("a temporary folder"),
        };
        fs::write(server.folder().join(CONFIG_FILE), config).expect("the folder is writable");
        server.restart();
        server
    }

    /// Where its append-only file lies.
    pub fn folder(&self) -> &std::path::Path {
        self.folder.path()
    }

    /// With the roles `coordinator` and `host` exactly as `docs/fleet/redis.md` defines them, and `admin`.
    pub fn with_documented_users() -> Self {
        let manual =
            fs::read_to_string(project_root().join("docs/fleet/redis.md")).expect("the manual");
        let rules = manual.lines().filter_map(|line| line.strip_prefix("user "));
        let rules = rules.chain(["tapswarm-admin on >ADMIN_PASSWORD ~* +@all"]);
        let users: Vec<_> = rules.map(|rule| format!("--user {rule}")).collect();
        Self::with(&users.iter().flat_map(|user| user.split_whitespace()).collect::<Vec<_>>())
    }

    /// For one of [`Self::with_documented_users`].
    pub fn url_of(&self, role: &str) -> String {
        format!("redis://tapswarm-{role}:{}_PASSWORD@127.0.0.1:{}", role.to_uppercase(), self.port)
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Runs one command that must succeed, and returns its reply as lines.
    pub fn command(&self, words: &[&str]) -> String {
        self.try_command(words).unwrap_or_else(|why| panic!("Redis refused {words:?}: {why}"))
    }

    pub fn try_command(&self, words: &[&str]) -> Result<String, String> {
        let mut client = Command::new(tool("redis-cli"));
        client.args(["-e", "-p", &self.port.to_string()]).args(words);
        let output = client.output().expect("redis-cli starts");
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() { Ok(text.trim().to_owned()) } else { Err(text) }
    }

    pub fn is_running(&self) -> bool {
        self.process.is_some()
    }

    /// The append-only files as they are now.
    pub fn backup(&self) -> RedisBackup {
        let files = fs::read_dir(self.files()).expect("Redis has append-only files");
        let paths = files.map(|file| file.expect("the folder is readable").path());
        RedisBackup(paths.map(|path| (path.clone(), fs::read(path).expect("readable"))).collect())
    }

    /// Restarts the server without the writes since `backup`. The default one holds nothing.
    pub fn restart_from(&mut self, backup: &RedisBackup) {
        self.kill();
        fs::remove_dir_all(self.files()).expect("the folder is writable");
        fs::create_dir(self.files()).expect("the folder is writable");
        for (path, content) in &backup.0 {
            fs::write(path, content).expect("the folder is writable");
        }
        self.restart();
    }

    fn files(&self) -> PathBuf {
        self.folder.path().join("appendonlydir")
    }

    /// As `kill -9` does.
    pub fn kill(&mut self) {
        self.process = None;
    }

    /// Kills the server, starts another on the same port and files, and waits until it has loaded them.
    pub fn restart(&mut self) {
        self.kill();
        let mut command = Command::new(tool("redis-server"));
        command.arg(self.folder.path().join(CONFIG_FILE));
        command.args(["--bind", "127.0.0.1", "--port", &self.port.to_string(), "--save", ""]);
        // Under `everysec`, a busy disk makes Redis put off the write itself.
        command.args(["--appendonly", "yes", "--appendfsync", "no"]);
        command.arg("--dir").arg(self.folder.path()).args(&self.arguments);
        let process = self.process.insert(Process::spawn(&mut command));
        wait_until("Redis is ready", || {
            assert_eq!(process.exit_status(), None, "Redis has exited");
            ["eady to accept connections", "+monitor"]
                .iter()
                .any(|it| process.output().contains(it))
        });
    }

    /// `signal` is a name that `kill` knows, such as `STOP` or `CONT`.
    pub fn signal(&self, signal: &str) {
        self.process.as_ref().expect("Redis is running").signal(signal);
    }
}
