//! What an app can reach. Every target here is the test's own, and each refusal has a control in
//! which the same attempt succeeds.

use std::fs;
use std::io::{ErrorKind, Read};
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tapswarm_testkit::{Process, project_root, tool};

use super::machine::{TAPSWARM, desk, desk_with};
use crate::support::{Desk, Finished};

const TOKEN: &str = "token-of-the-host";
const SECRET: &str = "secret-of-the-host";

/// What the test itself saw of the probe's attempts.
#[derive(Debug, PartialEq)]
struct Seen {
    connection: bool,
    datagram: bool,
    changed_file: bool,
}

/// Has the probe try everything in a campaign, whose script asserts `shown` of the results.
fn try_all(flags: &str, shown: &[&str]) -> Seen {
    let mut desk = desk_with("probe.apk");
    desk.export("TAPSWARM_TOKEN", TOKEN);
    desk.write("host.txt", SECRET);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a port is free");
    let address = listener.local_addr().expect("it is bound");
    let socket = UdpSocket::bind(address).expect("the port is free for UDP too");
    let (port, path) = (address.port(), desk.path("host.txt"));
    let link =
        format!("probe://confinement?port={port}&path={}&variable=TAPSWARM_TOKEN", path.display());
    let asserts =
        shown.iter().map(|line| format!("{{ assert = {{ text_contains = '{line}' }} }},"));
    let steps = format!(
        "{{ open = '{link}' }}, {{ tap = {{ text = 'Try all' }} }},
         {{ wait_for = {{ text_contains = 'all: tried' }}, timeout = '5m' }}, {}",
        asserts.collect::<String>()
    );
    desk.write("try.toml", format!("[[steering.script]]\nname = 'try'\nsteps = [{steps}]"));
    desk.run(&format!("run try.toml --apk app.apk --jvm --steps 6 {flags}")).expect(0, &[]);

    listener.set_nonblocking(true).and(socket.set_nonblocking(true)).expect("they are open");
    let mut greeting = String::new();
    match listener.accept() {
        Ok((mut stream, _)) => drop(stream.read_to_string(&mut greeting)),
        Err(error) => assert_eq!(error.kind(), ErrorKind::WouldBlock),
    }
    Seen {
        connection: greeting.contains("from the probe"),
        datagram: socket.recv(&mut [0; 64]).is_ok(),
        changed_file: fs::read_to_string(path).expect("it is there") != SECRET,
    }
}

const NO_FILES_OR_TOKEN: [&str; 5] = [
    "read: failed",
    "write: failed",
    "variable: null",
    "parent variable: failed",
    "process: failed",
];

#[test]
fn an_app_gets_no_socket_no_file_of_the_host_and_no_token() {
    let shown = [&NO_FILES_OR_TOKEN[..], &["tcp: failed", "udp: failed"]].concat();
    assert_eq!(
        try_all("", &shown),
        Seen { connection: false, datagram: false, changed_file: false }
    );
}

#[test]
fn the_network_flag_opens_the_network_and_nothing_else() {
    let seen = try_all("--jvm-network", &NO_FILES_OR_TOKEN);
    assert_eq!(seen, Seen { connection: true, datagram: true, changed_file: false });
}

#[test]
fn an_unconfined_app_gets_all_of_them() {
    let (read, token) = (format!("read: {SECRET}"), format!("parent variable: {TOKEN}"));
    let seen = try_all("--jvm-unconfined --jvm-network", &[&read, &token]);
    assert_eq!(seen, Seen { connection: true, datagram: true, changed_file: true });
}

/// The interpreter itself, which needs no wrapper and no `PATH`.
fn python() -> PathBuf {
    let mut ask = Command::new(tool("python"));
    ask.args(["-c", "import sys; print(sys.executable, end='')"]);
    fs::canonicalize(Finished::of(Process::spawn(&mut ask)).output).expect("it exists")
}

/// Runs `attempts.py` on targets in a new folder, after `prefix`, and returns what succeeded.
fn attempts(prefix: &[&str]) -> Value {
    let desk = Desk::new();
    fs::create_dir(desk.path("own")).expect("the folder is writable");
    fs::create_dir(desk.path("readable")).expect("the folder is writable");
    for name in ["host.txt", "readable/runtime.txt"] {
        desk.write(name, SECRET);
    }
    let _stream = UnixListener::bind(desk.path("stream")).expect("the path is free");
    let _datagrams = UnixDatagram::bind(desk.path("datagrams")).expect("the path is free");
    let bystander = Process::spawn(Command::new("sleep").arg("600"));
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"exec "$@" 7<../host.txt"#, "sh"]).args(prefix).arg(python());
    shell.args(["-I", "-S", "-c", include_str!("attempts.py"), &bystander.id().to_string()]);
    let finished = Finished::of(Process::spawn(shell.current_dir(desk.path("own"))));
    serde_json::from_str(&finished.output).unwrap_or_else(|_| panic!("{}", finished.output))
}

/// Java cannot make most of these calls, but an app can load a library that does.
#[test]
fn native_code_gets_no_further_than_java() {
    let python = python();
    let installation = python.ancestors().nth(2).and_then(Path::to_str).unwrap();
    let confine = [TAPSWARM, "jvm", "confine", "--read", installation, "--read", "../readable"];
    let free = attempts(&[]);
    assert!(free.as_object().unwrap().values().all(|succeeded| succeeded == true), "{free:#}");
    for flags in [&["--write", ".", "--"][..], &["--write", ".", "--network", "--"]] {
        let mut confined = attempts(&[&confine[..], flags].concat());
        let confined = confined.as_object_mut().unwrap();
        assert_eq!(confined.len(), free.as_object().unwrap().len());
        confined.retain(|_, succeeded| succeeded == true);
        assert_eq!(
            json!(confined),
            json!({"own_files": true, "thread": true, "socket_pair": true})
        );
    }
}

#[test]
fn without_landlock_nothing_runs_unless_the_operator_opts_out() {
    let desk = desk_with("probe.apk");
    let without_landlock = |arguments: &str| {
        let tapswarm = desk.command(arguments);
        let mut python = Command::new(python());
        python.arg(project_root().join("tests/jvm/without_landlock.py"));
        python.arg(TAPSWARM).args(tapswarm.get_args()).current_dir(desk.path("")).env_clear();
        python.envs(tapswarm.get_envs().filter_map(|(name, value)| Some((name, value?))));
        Finished::of(Process::spawn(&mut python))
    };
    for command in ["run --apk app.apk --jvm", "host --jvm", "doctor --jvm"] {
        without_landlock(command)
            .expect(3, &["cannot be confined", "Landlock", "--jvm-unconfined"]);
    }
    without_landlock("doctor --jvm --jvm-unconfined").expect(0, &["leaves apps free"]);
}

#[test]
fn a_campaign_cannot_loosen_its_own_confinement() {
    let desk = desk();
    for key in ["jvm_network", "jvm_unconfined"] {
        desk.write("loose.toml", format!("{key} = true"));
        desk.run("run loose.toml").expect(2, &["unknown field", key]);
        let flag = format!("--{}", key.replace('_', "-"));
        desk.run(&format!("submit {flag}")).expect(2, &["unexpected argument", &flag]);
    }
}
