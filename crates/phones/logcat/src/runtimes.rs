//! Errors of runtimes other than Android's own: .NET, JavaScript, Dart and game engines. They reach
//! Android in one wrapper, or as a signal, so their own exception and frames identify the bug.

use crate::frames::SIGNED_FRAMES;
use crate::text::{between, shape, starts_with_any};

const OF_DOTNET: &[&str] = &[
    "System.",
    "Microsoft.",
    "Xamarin.",
    "Mono.",
    "Android.",
    "Java.",
    "UnityEngine.",
    "crc64",
    "md5",
    "mono.",
    "android.",
    "java.",
    "com.android.",
];
/// React's renderer is on every stack, and changes with its version.
const OF_REACT: &[&str] = &[
    "commitRoot",
    "commitHook",
    "commitLayout",
    "commitMutation",
    "commitPassive",
    "commitLifeCycles",
    "recursivelyTraverse",
    "flushSync",
    "flushPassive",
    "flushWork",
    "flushedQueue",
    "performWork",
    "performSync",
    "performUnitOf",
    "performConcurrent",
    "workLoop",
    "beginWork",
    "renderWithHooks",
    "renderRoot",
    "invokeGuarded",
    "executeDispatch",
    "batchedUpdates",
    "_call",
    "__call",
    "__guard",
    "callFunction",
];

pub(crate) struct RuntimeError {
    pub traits: Vec<String>,
    pub location: Option<String>,
}

/// The error inside a Java exception of this class. `trace` is all that was printed of it.
pub(crate) fn wrapped(class: &str, message: &str, trace: &str) -> Option<RuntimeError> {
    if class.ends_with("JavascriptException") || class.ends_with(".JSException") {
        Some(script(message))
    } else if class.ends_with(".JavaProxyThrowable") {
        dotnet(trace)
    } else {
        (class == "java.lang.Error" && message.contains("signal "))
            .then(|| unity_signal(message, trace))
    }
}

/// As in `at Tide.Axis.Parse + 0x1a(Unknown Source)` or `at Tide.Axis.Parse (String text) [0x0]`.
pub(crate) fn dotnet(report: &str) -> Option<RuntimeError> {
    let mut words = report.split(|c: char| !c.is_alphanumeric() && c != '.');
    let is_exception = |word: &&str| {
        word.ends_with("Exception") && word.len() > "Exception".len() && !word.starts_with("java.")
    };
    let class = words.find(is_exception)?;
    let frames =
        report.lines().filter_map(|line| line.trim().strip_prefix("at ")?.split([' ', '(']).next());
    let own = frames.filter(|name| name.contains('.') && !starts_with_any(name, OF_DOTNET));
    let own = signed(own, |name| name.split('.').next());
    // The compiler numbers lambdas and state machines, as in `<Load>d__12`.
    let unnumbered = |name: &&str| {
        if name.contains('<') {
            name.replace(|c: char| c.is_ascii_digit(), "")
        } else {
            (*name).to_owned()
        }
    };
    let traits = [class.to_owned()].into_iter().chain(own.iter().map(unnumbered)).collect();
    Some(RuntimeError { traits, location: own.first().map(|&name| name.to_owned()) })
}

/// A log does not say which package is the app's. If one fills the first frames, it may be a
/// library, so its caller counts too.
fn signed<F: Copy, P: PartialEq>(
    mut frames: impl Iterator<Item = F>,
    package: impl Fn(F) -> P,
) -> Vec<F> {
    let mut first: Vec<_> = frames.by_ref().take(SIGNED_FRAMES).collect();
    let thrower = first.first().map(|&frame| package(frame));
    let is_throwers = |&frame: &F| thrower == Some(package(frame));
    if first.iter().all(is_throwers) {
        first.extend(frames.find(|frame| !is_throwers(frame)));
    }
    first
}

/// Unity turns a signal into a Java error, whose frames are addresses or IL2CPP's names.
fn unity_signal(message: &str, trace: &str) -> RuntimeError {
    let signal = between(message, "(SIG", ")").unwrap_or_default();
    let frames =
        trace.lines().filter_map(|line| line.trim().strip_prefix("at lib")?.split('(').next());
    let names = frames.map(|name| name.split(".0").next().unwrap_or(name)).map(|name| {
        name.rsplit_once("_m")
            .filter(|(_, hash)| hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .map_or(name, |(name, _)| name)
    });
    let mut own: Vec<_> =
        names.filter(|name| name.split('.').next() != Some("c")).map(str::to_owned).collect();
    own.dedup();
    own.truncate(SIGNED_FRAMES);
    RuntimeError {
        traits: [format!("SIG{signal}")].into_iter().chain(own).collect(),
        location: None,
    }
}

fn functions(stack: &str) -> impl Iterator<Item = &str> {
    let names = stack.lines().skip(1).map(str::trim).filter_map(|line| {
        let hermes = line.strip_prefix("at ").and_then(|frame| frame.split([' ', '(']).next());
        hermes.or_else(|| line.split_once('@').map(|(function, _)| function))
    });
    // Minified names change with every build.
    names.filter(|name| name.len() > 2 && !name.contains(['<', ':']) && *name != "anonymous")
}

/// The message holds the stack, and for an error in a component the components around it.
pub(crate) fn script(message: &str) -> RuntimeError {
    let (head, stack) = message.split_once("stack:").unwrap_or((message, message));
    let components = head.split_once("is located at:").map_or("", |(_, list)| list).lines();
    let mut components = components.filter_map(|line| {
        line.trim()
            .strip_prefix("at ")
            .or(line.trim().strip_prefix("in "))?
            .split([' ', ','])
            .next()
    });
    let own = functions(stack)
        .filter(|name| *name != "apply" && !starts_with_any(name, OF_REACT))
        .take(SIGNED_FRAMES);
    let names: Vec<_> =
        own.chain(components.find(|name| name.len() > 2)).map(str::to_owned).collect();
    RuntimeError {
        location: names.first().cloned(),
        traits: [shape(message)].into_iter().chain(names).collect(),
    }
}

pub(crate) fn former_script_traits(message: &str) -> Vec<String> {
    let stack = message.split_once("stack:").map_or(message, |(_, stack)| stack);
    [shape(message)]
        .into_iter()
        .chain(functions(stack).take(SIGNED_FRAMES).map(str::to_owned))
        .collect()
}

/// As in `#0      Axis.parse (package:tide/axis.dart:7:3)`.
pub(crate) fn dart(error: &str, report: &str) -> RuntimeError {
    let frames = report.lines().filter_map(|line| {
        line.trim().strip_prefix('#')?.split_once(' ')?.1.trim().rsplit_once(" (")
    });
    let own = frames
        .filter(|(_, file)| file.starts_with("package:") && !file.starts_with("package:flutter/"));
    let own = signed(own, |(_, file)| file.split('/').next());
    let location = own.first().map(|(_, file)| file.trim_end_matches(')').to_owned());
    // A release build prints addresses, and so only the words are left.
    let words = if own.is_empty() { error } else { error.split(':').next().unwrap_or(error) };
    RuntimeError {
        traits: [shape(words)]
            .into_iter()
            .chain(own.iter().map(|(name, _)| (*name).to_owned()))
            .collect(),
        location,
    }
}
