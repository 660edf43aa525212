//! Runners that misbehave, played by shell scripts under small caps.

use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;
use tokio::process::Command;
use tokio::time::timeout;

use super::{Reply, Request, Runner, RunnerLoss};
use crate::process::{BrokenCap, Caps, ResourceMeter};

const CAPS: Caps = Caps { memory_mib: 16, disk_mib: 1, files: 20, threads: 10 };

/// It has been sent one request.
fn runner(script: &str) -> (Runner, TempDir) {
    let home = TempDir::new().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("read -r request; {script}")]).current_dir(&home);
    let mut runner =
        Runner::spawn(shell, ResourceMeter { caps: CAPS, folder: home.path().into() }).unwrap();
    runner.send(&Request::Observe).unwrap();
    (runner, home)
}

async fn loss(script: &str) -> String {
    let (mut runner, home) = runner(&format!("echo $$ > pid; {script}; read -r never"));
    let loss = runner.receive().await.unwrap_err();
    let pid = std::fs::read_to_string(home.path().join("pid")).unwrap_or_default();
    assert!(pid.is_empty() || !Path::new("/proc").join(pid.trim()).exists());
    match loss {
        RunnerLoss::Ended(ending) => ending.to_string(),
        RunnerLoss::Garbled => "garbled".to_owned(),
    }
}

#[tokio::test]
async fn a_reply_that_was_given_up_on_halfway_comes_whole_with_the_next_call() {
    let (mut runner, home) = runner(
        r#"printf '{"xml": "first '; : > half; until [ -e go ]; do sleep 0.01; done; echo 'reply"}'"#,
    );
    let glance = Duration::from_millis(20);
    while !home.path().join("half").exists() {
        assert!(timeout(glance, runner.receive()).await.is_err());
    }
    assert!(timeout(glance, runner.receive()).await.is_err() && runner.owes_reply());
    std::fs::write(home.path().join("go"), "").unwrap();
    let Reply { xml, .. } = runner.receive().await.unwrap();
    assert_eq!((xml.as_deref(), runner.owes_reply()), (Some("first reply"), false));
}

#[tokio::test]
async fn each_way_to_lose_a_runner_is_named_and_ends_its_process() {
    for (script, words) in [
        (
            "echo 'out of luck' >&2; echo '  at a.frame' >&2; exit 7",
            "ended with status 7 (out of luck)",
        ),
        ("kill -s SEGV $$", "was ended by signal 11"),
        ("echo 'no JSON'", "garbled"),
        (r#"printf '{"xml": "'; head -c 100000000 /dev/zero | tr '\0' x"#, "garbled"),
        ("head -c 2000000 /dev/zero > big", "stored more than 1 MiB"),
        ("exec 3> gone; rm gone; head -c 2000000 /dev/zero >&3", "stored more than 1 MiB"),
        ("touch $(seq 30)", "stored more than 20 files"),
        (r"held=$(head -c 20000000 /dev/zero | tr '\0' x)", "took more than 16 MiB of memory"),
        // A crash that follows from a broken cap is not passed on.
        (
            r#"touch $(seq 30); echo '{"log": ["FATAL EXCEPTION: main"]}'"#,
            "stored more than 20 files",
        ),
    ] {
        assert_eq!(loss(script).await, words);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn threads_are_counted() {
    let (home, own_pid) = (TempDir::new().unwrap(), std::process::id());
    for (threads, breach) in [(2, Some(BrokenCap::Threads(2))), (1000, None)] {
        let caps = Caps { memory_mib: 1 << 20, threads, ..CAPS };
        assert_eq!(
            ResourceMeter { caps, folder: home.path().into() }.breach(own_pid).await,
            breach
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_silent_runner_is_killed_at_the_deadline() {
    assert_eq!(loss("true").await, "gave no answer in 180 s");
}
