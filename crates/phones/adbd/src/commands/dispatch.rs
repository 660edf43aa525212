//! Finds a program by its name, on the releases that have it.

use futures::future::BoxFuture;

use super::arguments::Words;
use super::reply::{Answer, Reply, done, say_lines};
use super::{
    activity, app_process, capture, dumpsys, file_tools, input, logcat, package, process_tools,
    system, text_tools, touch_screen,
};
use crate::android::{NOUGAT, await_turn};
use crate::shell::{Exit, Shell};

/// By the API level that brought them.
const PROGRAMS: [(u32, &str); 4] = [
    (
        21,
        ": [ am app_process cat chmod command cp date df dumpsys echo false getprop grep id ime \
         input kill log logcat ls mkdir monkey mv pm ps rm screencap service settings sh sleep svc \
         test touch true uiautomator wm getevent sendevent run-as",
    ),
    (23, "head md5sum pgrep pidof pkill printf tail timeout toybox wc which"),
    (NOUGAT, "base64 cmd killall"),
    (26, "sha256sum"),
];

fn exists(name: &str, api_level: u32) -> bool {
    let has = |names: &str| names.split(' ').any(|known| known == name);
    // toybox's md5sum took the place of md5.
    name == "md5" && api_level < 23
        || PROGRAMS.iter().any(|(since, names)| api_level >= *since && has(names))
}

/// Returns the exit status.
pub(crate) async fn run(shell: Shell, arguments: &[String]) -> Result<u8, Exit> {
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let (Ok(reply) | Err(reply)) = answer(&shell, &arguments).await;
    reply.deliver(&shell).await
}

pub(super) fn answer<'a>(shell: &'a Shell, command: &'a [&'a str]) -> BoxFuture<'a, Answer> {
    Box::pin(async move {
        // These two only name another program.
        let api_level = shell.phone.lock().api_level();
        let is_prefix = |pair: &&[&str]| {
            matches!(pair[0], "toybox" | "command") && exists(pair[0], api_level) && pair[1] != "-v"
        };
        let command = &command[command.windows(2).take_while(is_prefix).count()..];
        let Some((path, arguments)) = command.split_first() else { return done() };
        let name = path.strip_prefix("/system/bin/").unwrap_or(path);
        if !exists(name, api_level) {
            let missing = if api_level >= 29 { "inaccessible or not found" } else { "not found" };
            return Err(Reply::error(127, format!("/system/bin/sh: {path}: {missing}")));
        }
        let words = Words::new(arguments, api_level);
        match name {
            "app_process" => app_process::run(shell, arguments).await,
            "base64" => text_tools::base64(shell, arguments).await,
            "cat" => text_tools::cat(shell, arguments).await,
            "cmd" if words.verb == "package" => {
                package::run(shell, Words::new(words.rest, api_level)).await
            }
            "getevent" => touch_screen::getevent(shell, arguments).await,
            "grep" => text_tools::grep(shell, arguments).await,
            "head" | "tail" => text_tools::end(shell, name, arguments).await,
            "input" => {
                await_turn(&shell.phone).await;
                answer_at_once(shell, name, arguments)
            }
            "logcat" => logcat::run(shell, arguments).await,
            "md5" | "md5sum" | "sha256sum" => text_tools::digest(shell, name, arguments).await,
            "pm" => package::run(shell, words).await,
            "screencap" => capture::screencap(shell, arguments).await,
            "sh" => process_tools::sh(shell, arguments).await,
            "sleep" => process_tools::sleep(arguments).await,
            "timeout" => process_tools::timeout(shell, arguments).await,
            "uiautomator" => capture::uiautomator(shell, words).await,
            "wc" => text_tools::wc(shell, arguments).await,
            _ => answer_at_once(shell, name, arguments),
        }
    })
}

fn answer_at_once(shell: &Shell, name: &str, arguments: &[&str]) -> Answer {
    let device = &mut *shell.phone.lock();
    let api_level = device.api_level();
    let words = Words::new(arguments, api_level);
    match name {
        "am" => activity::am(device, words),
        "chmod" | "mkdir" | "rm" | "touch" => file_tools::change(device, name, arguments),
        "cmd" => {
            let inner = Words::new(words.rest, api_level);
            match (words.verb, api_level) {
                ("activity", _) => activity::am(device, inner),
                ("statusbar", _) => system::statusbar(device, inner),
                ("settings", 26..) => system::settings(device, inner),
                ("window", 28..) => system::wm(device, inner),
                ("input", 31..) => input::run(device, words.rest),
                (service, _) => {
                    Err(Reply::error(20, format!("cmd: Can't find service: {service}")))
                }
            }
        }
        "command" | "which" => {
            let found: Vec<_> = arguments.iter().filter(|name| exists(name, api_level)).collect();
            let paths = say_lines(found.iter().map(|name| format!("/system/bin/{name}")))?;
            Ok(Reply { status: found.is_empty().into(), ..paths })
        }
        "cp" | "mv" => file_tools::copy(device, name, arguments),
        "date" => system::date(device, arguments),
        "df" => file_tools::df(device),
        "dumpsys" => dumpsys::run(device, arguments),
        "echo" => text_tools::echo(arguments),
        "false" => Ok(Reply::status(1)),
        "getprop" => system::getprop(device, arguments),
        "id" => say_lines(["uid=2000(shell) gid=2000(shell) context=u:r:shell:s0"]),
        "ime" => system::ime(words),
        "input" => input::run(device, arguments),
        "kill" => process_tools::kill(device, arguments),
        "killall" | "pgrep" | "pidof" | "pkill" => {
            process_tools::search(device, name, arguments, shell.command_line.as_deref())
        }
        "log" => system::log(device, arguments),
        "ls" => file_tools::ls(device, arguments),
        "monkey" => activity::monkey(device, arguments),
        "printf" => text_tools::printf(words),
        "ps" => process_tools::ps(device, arguments),
        "run-as" => activity::run_as(device, arguments),
        "sendevent" => touch_screen::sendevent(device, arguments),
        "service" => system::service(device, arguments),
        "settings" => system::settings(device, words),
        "svc" => system::svc(device, arguments),
        "test" => file_tools::test(device, arguments),
        "[" => match arguments.strip_suffix(&["]"]) {
            Some(condition) => file_tools::test(device, condition),
            None => Err(Reply::error(2, "/system/bin/sh: [: missing ]")),
        },
        "wm" => system::wm(device, words),
        _ => done(),
    }
}
