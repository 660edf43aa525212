//! `app_process`, which can run one program here: the uiautomator2 agent.

use super::reply::{Answer, Reply};
use crate::Fault;
use crate::android::{ALREADY_REGISTERED, Agent, Device, Running};
use crate::apk::holds_code;
use crate::shell::Shell;

const MAIN_CLASS: &str = "com.wetest.uia2.Main";
const DEFAULT_PORT: u16 = 9008;

pub(super) async fn run(shell: &Shell, arguments: &[&str]) -> Answer {
    let has_code = |path| shell.phone.lock().files.read(path).is_ok_and(|jar| holds_code(&jar));
    let is_loadable =
        shell.variables.get("CLASSPATH").is_some_and(|paths| paths.split(':').any(has_code));
    // Options, the working directory and more options come before the class.
    let class = arguments.iter().enumerate().filter(|(_, word)| !word.starts_with('-')).nth(1);
    let Some((at, _)) = class.filter(|(_, class)| is_loadable && **class == MAIN_CLASS) else {
        return Err(Reply::error(134, "Aborted "));
    };
    let port = match arguments[at + 1..] {
        [] => DEFAULT_PORT,
        ["-p" | "--port", port] => {
            (port.parse().ok().filter(|port| *port > 0)).ok_or_else(|| {
                Reply::error(1, format!("Invalid port: {port}. Must be between 1 and 65535."))
            })?
        }
        [other, ..] => return Err(Reply::error(1, format!("Unrecognized option: {other}"))),
    };
    shell.stdout.write(b"[server] INFO: [UiAutomator2Server] Starting Server\n").await?;
    let command_line: Vec<_> =
        ["app_process"].iter().chain(arguments).map(ToString::to_string).collect();
    let process = Running::start(&shell.phone, &command_line).ok_or_else(Reply::killed)?;
    let registered = register(&mut shell.phone.lock(), process.pid, port);
    registered?;
    shell
        .stdout
        .write(format!("[server] INFO: http server listening on *:{port}\n").as_bytes())
        .await?;
    process.lifeline().ended().await;
    Err(Reply::killed())
}

fn register(device: &mut Device, pid: u32, port: u16) -> Result<(), Reply> {
    let thrown =
        |exception| Reply::error(1, format!("{exception}\n\tat {MAIN_CLASS}.main(Main.java:74)"));
    if device.faults.holds(Fault::NoAgent) {
        return Err(thrown("java.lang.NoSuchMethodException: android.app.UiAutomation.connect []"));
    }
    if device.is_automation_taken() {
        return Err(thrown(ALREADY_REGISTERED));
    }
    if let Some(process) = device.processes.iter_mut().find(|process| process.pid == pid) {
        process.agent = Some(Agent { port, is_connected: true });
    }
    Ok(())
}
