//! Runs the binary in a folder of its own, and reads what it leaves.

use std::collections::BTreeMap;
use std::fs;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tapswarm_core::trace::{Header, Record, TraceReader};
use tapswarm_testkit::{Process, agent_jar, free_port, project_root};
use tempfile::TempDir;

pub const SHOP: &str = "org.example.shop";

/// A working folder that holds `synthetic.json.xz`, and `shop.json` with one crash.
pub struct Desk {
    folder: TempDir,
    environment: BTreeMap<&'static str, String>,
}

pub struct Finished {
    pub status: i32,
    /// Standard output and standard error.
    pub output: String,
}

impl Desk {
    pub fn new() -> Self {
        let environment = [("ANDROID_ADB_SERVER_PORT", free_port().to_string())].into();
        let desk = Self { folder: TempDir::new().expect("a temporary folder"), environment };
        let synthetic = project_root().join("apps/synthetic-200.json.xz");
        fs::copy(synthetic, desk.path("synthetic.json.xz")).expect("the model is copied");
        desk.write("shop.json", shop("@crash:pay").to_string());
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).expect("the folder is writable");
    }

    /// Sets a variable for every later command.
    pub fn export(&mut self, name: &'static str, value: impl ToString) {
        self.environment.insert(name, value.to_string());
    }

    /// `arguments` are split at spaces. No adb server can be reached until a test names one.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tapswarm"));
        command.args(arguments.split_whitespace()).current_dir(self.folder.path()).env_clear();
        command.env("HOME", self.folder.path()).env("PATH", self.folder.path());
        command.env("TAPSWARM_AGENT_JAR", agent_jar()).envs(&self.environment);
        command
    }

    pub fn spawn(&self, arguments: &str) -> Process {
        Process::spawn(&mut self.command(arguments))
    }

    pub fn run(&self, arguments: &str) -> Finished {
        Finished::of(self.spawn(arguments))
    }

    /// As if it were pasted into a shell in `folder`, where `tapswarm` is the binary.
    pub fn paste(&self, script: &str, folder: &Path) -> Finished {
        let (usual, mut shell) = (self.command(""), Command::new("/bin/sh"));
        shell.env_clear().envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.args(["-c", &format!("tapswarm() {{ \"$0\" \"$@\"; }}; {script}")]);
        Finished::of(Process::spawn(shell.arg(usual.get_program()).current_dir(folder)))
    }

    pub fn json(&self, arguments: &str) -> Value {
        let output = self.command(arguments).output().expect("the binary runs");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).expect("the output is JSON")
    }

    /// Also checks that the rest of the results are there.
    pub fn report(&self, out: &str) -> Value {
        let out = self.path(out);
        let bytes = fs::read(out.join("report.json")).expect("report.json exists");
        let report: Value = serde_json::from_slice(&bytes).expect("report.json is JSON");
        assert!(out.join("report.html").is_file() && out.join("junit.xml").is_file());
        for crash in report["crashes"].as_array().expect("crashes is a list") {
            let folder = out.join(crash["folder"].as_str().expect("a crash names its folder"));
            assert!(files(&folder).len() >= 2, "{} lacks its evidence", folder.display());
        }
        report
    }

    pub fn traces(&self, out: &str) -> Vec<Trace> {
        traces_under(&self.path(out).join("traces"))
    }
}

impl Finished {
    pub fn of(mut process: Process) -> Self {
        let status = process.wait().code().expect("the process was not killed");
        Self { status, output: process.output() }
    }

    #[track_caller]
    pub fn expect(&self, status: i32, words: &[&str]) {
        assert_eq!(self.status, status, "{}", self.output);
        for word in words {
            assert!(self.output.contains(word), "no {word:?} in:\n{}", self.output);
        }
    }

    /// For a campaign that may or may not come upon a crash.
    #[track_caller]
    pub fn expect_explored(&self) {
        assert!(self.status <= 1, "status {}:\n{}", self.status, self.output);
    }
}

pub struct Trace {
    pub header: Header,
    pub records: Vec<Record>,
}

impl Trace {
    pub fn steps(&self) -> impl Iterator<Item = &tapswarm_core::trace::Step> {
        self.records.iter().filter_map(|record| match record {
            Record::Step(step) => Some(step),
            _ => None,
        })
    }
}

#[track_caller]
pub fn count(value: &Value) -> u64 {
    value.as_u64().expect("a count")
}

/// Traces that are still being written are read as far as they go.
pub fn traces_under(folder: &Path) -> Vec<Trace> {
    let read = |path: PathBuf| {
        let (header, reader) =
            TraceReader::open(BufReader::new(fs::File::open(path).ok()?)).ok()?;
        let records = reader.collect::<Result<_, _>>().expect("every record is readable");
        Some(Trace { header, records })
    };
    let is_trace = |path: &PathBuf| path.extension().is_some_and(|it| it == "jsonl");
    paths_under(folder).into_iter().filter(is_trace).filter_map(read).collect()
}

/// Every file's content, by its path inside `folder`.
pub fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entry = |path: PathBuf| {
        let name = path.strip_prefix(folder).expect("it lies inside").to_owned();
        (name, fs::read(&path).expect("the file is readable"))
    };
    paths_under(folder).into_iter().map(entry).collect()
}

fn paths_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = entries
        .flat_map(|path| if path.is_dir() { paths_under(&path) } else { vec![path] })
        .collect();
    paths.sort();
    paths
}

/// Two screens. The second one's button leads to `outcome`.
pub fn shop(outcome: &str) -> Value {
    let screen = |name: &str, to: &str| {
        let xml = format!(
            r#"<hierarchy rotation="0"><node class="android.widget.FrameLayout" package="{SHOP}" bounds="[0,0][1080,1920]"><node class="android.widget.Button" package="{SHOP}" resource-id="{SHOP}:id/{name}" text="&lt;b&gt;{name}" clickable="true" enabled="true" bounds="[0,800][1080,1000]"/></node></hierarchy>"#
        );
        json!({
            "id": name, "activity": format!("{SHOP}.{name}"), "xml": [xml],
            "edges": [{"on": "tap", "bounds": [0, 800, 1080, 1000], "to": [to]}],
        })
    };
    json!({
        "format": 1, "package": SHOP, "width": 1080, "height": 1920, "launch": ["Home"],
        "activities": [format!("{SHOP}.Home"), format!("{SHOP}.Cart"), format!("{SHOP}.Hidden")],
        "screens": [screen("Home", "Cart"), screen("Cart", outcome)],
        "crashes": {"pay": {
            "kind": "java", "error": "java.lang.IllegalStateException",
            "frames": ["org.example.shop.Cart.pay(Cart.java:41)"],
        }},
    })
}

/// The shop with its crash, a tenth of the size each way: an unoptimized build draws screenshots slowly.
pub fn small_shop() -> String {
    let shrink =
        |model: String, length: u32| model.replace(&length.to_string(), &(length / 10).to_string());
    [1920, 1080, 1000, 800].into_iter().fold(shop("@crash:pay").to_string(), shrink)
}
