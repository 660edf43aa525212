//! Reads an uncaught exception with its causes, and picks what identifies the bug.

use tapswarm_core::CrashKind;

use crate::frames::{self, Frame, frame_text, is_app, stable_class};
use crate::record::Finding;
use crate::runtimes::{self, RuntimeError};
use crate::text::{between, cycle, shape, starts_with_any};

struct Throwable<'a> {
    class: &'a str,
    message: String,
    frames: Vec<Frame<'a>>,
}

/// `trace` starts at or before the outermost exception; `stack` is the whole report.
pub(crate) fn finding(trace: &str, package: &str, stack: &str) -> Option<Finding> {
    let mut chain = chain(trace);
    let depth_of_root = chain.last()?.frames.len();
    // A cause's frames stop where those of the exception around it take over.
    let frames: Vec<_> = chain.iter_mut().rev().flat_map(|link| link.frames.drain(..)).collect();
    let (outermost, root) = (chain.first()?, chain.last()?);
    let mut former = vec![stable_class(root.class)];
    former.extend(identity(root, &frames[..depth_of_root], &frames, package));
    let (of_root, frames) = (frames::lasting(&frames[..depth_of_root]), frames::lasting(&frames));
    let (traits, location) = match runtimes::wrapped(root.class, &root.message, trace) {
        Some(RuntimeError { traits, location }) => (traits, location),
        None => (lasting_identity(root, &of_root, &frames, package), None),
    };
    Some(Finding {
        kind: CrashKind::Java,
        error: outermost.class.to_owned(),
        message: outermost.message.lines().next().unwrap_or_default().to_owned(),
        location: location.or_else(|| frames::location(&frames, package)),
        stack: stack.to_owned(),
        traits,
        former_traits: Some(former),
    })
}

/// A crash that is known by its exception alone.
pub(crate) fn without_frames(class: &str, message: &str, stack: &str) -> Finding {
    Finding {
        kind: CrashKind::Java,
        error: class.to_owned(),
        message: message.to_owned(),
        location: None,
        stack: stack.to_owned(),
        traits: vec![stable_class(class), shape(on_any_android(class, message))],
        former_traits: Some(vec![stable_class(class), shape(message)]),
    }
}

fn chain(trace: &str) -> Vec<Throwable<'_>> {
    let mut chain = Vec::<Throwable>::new();
    let mut is_in_message = false;
    let mut suppressed_indent = None;
    for line in trace.lines() {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        let Some(current) = chain.last_mut() else {
            chain.extend(throwable(text));
            is_in_message = true;
            continue;
        };
        // A suppressed exception's frames and causes are indented at least as far as it is.
        if suppressed_indent.is_some_and(|start| indent >= start) {
            continue;
        }
        suppressed_indent = None;
        if text.starts_with("Suppressed: ") {
            suppressed_indent = Some(indent);
        } else if let Some(cause) = text.strip_prefix("Caused by: ").and_then(throwable) {
            chain.push(cause);
            is_in_message = true;
        } else if let Some(printed) = frame_text(text).filter(|_| !is_script_frame(text)) {
            current.frames.extend(Frame::parse(printed));
            is_in_message = false;
        } else if is_in_message && !text.starts_with("... ") {
            current.message.push('\n');
            current.message.push_str(text);
        }
    }
    chain
}

fn is_script_frame(text: &str) -> bool {
    text.contains(".bundle")
        && text.rsplit_once('(').is_some_and(|(_, source)| source.contains(".bundle"))
}

fn throwable(text: &str) -> Option<Throwable<'_>> {
    let (class, message) = text.split_once(':').unwrap_or((text, ""));
    let is_class = class.starts_with(char::is_alphabetic)
        && class.chars().all(|c| c.is_alphanumeric() || "._$".contains(c));
    is_class.then(|| Throwable { class, message: message.trim().to_owned(), frames: Vec::new() })
}

/// Exceptions that the virtual machine throws and words.
const OF_THE_VM: [&str; 6] =
    ["NullPointer", "Arithmetic", "ClassCast", "IndexOutOfBounds", "OutOfMemory", "StackOverflow"];

/// Their messages hold the key or the text that they were given.
const QUOTING_DATA: &[&str] = &["kotlin.collections.", "kotlin.text."];

fn lasting_identity(
    root: &Throwable,
    of_root: &[Frame],
    all: &[Frame],
    package: &str,
) -> Vec<String> {
    let thrower = of_root.first().map_or("", |frame| &frame.name);
    let class = match root.class {
        "java.lang.ArrayIndexOutOfBoundsException" if thrower.starts_with("java.util.") => {
            "java.lang.IndexOutOfBoundsException"
        }
        // Android 12 and 13 split this one up.
        class
            if class.starts_with("android.app.RemoteServiceException$")
                || class == "android.app.ForegroundServiceDidNotStartInTimeException" =>
        {
            "android.app.RemoteServiceException"
        }
        class => class,
    };
    let message = on_any_android(class, &root.message).to_owned();
    let mut traits = vec![stable_class(class)];
    traits.extend(identity(
        &Throwable { class, message, frames: Vec::new() },
        of_root,
        all,
        package,
    ));
    let is_in_lambda = frames::telling(all, package)
        .first()
        .is_some_and(|frame| frames::is_in_composable_lambda(&frame.name));
    let has_own_words = !frames::is_of_android(thrower)
        && !starts_with_any(thrower, QUOTING_DATA)
        && !OF_THE_VM.iter().any(|name| class.contains(name));
    traits.extend((is_in_lambda && has_own_words).then(|| shape(&root.message)));
    traits.extend(missing_route(&root.message).filter(|_| is_in_lambda).map(str::to_owned));
    traits
}

/// The destination that Navigation could not find, without its arguments.
fn missing_route(message: &str) -> Option<&str> {
    message.split_once("android-app://androidx.navigation/")?.1.split([' ', '/', '?']).next()
}

/// The part of a message that every Android words alike.
fn on_any_android<'m>(class: &str, message: &'m str) -> &'m str {
    let is_reworded =
        ["IndexOutOfBounds", "OutOfMemory", "Arithmetic"].iter().any(|name| class.contains(name));
    if is_reworded { "" } else { message.split(" in method '").next().unwrap_or(message) }
}

fn identity(root: &Throwable, of_root: &[Frame], all: &[Frame], package: &str) -> Vec<String> {
    if root.class.ends_with("StackOverflowError") {
        let names = || of_root.iter().map(|frame| frame.name.as_str());
        let mut members = cycle(names(), 2);
        if members.iter().any(|name| is_app(name, package)) {
            members.retain(|name| is_app(name, package));
        }
        if !members.is_empty() {
            return members;
        }
    }
    if root.class.ends_with("JavascriptException") || root.class.ends_with(".JSException") {
        return runtimes::former_script_traits(&root.message);
    }
    let mut traits: Vec<_> =
        frames::telling(all, package).iter().map(|frame| frame.name.clone()).collect();
    if !traits.is_empty() {
        traits.extend(null_member(root).map(str::to_owned));
        return traits;
    }
    let thrower = all.iter().map(|frame| &frame.name).find(|name| !name.starts_with("java."));
    let words = shape(&root.message);
    if words.is_empty() {
        return thrower.cloned().into_iter().collect();
    }
    // The platform's classes outlast its methods from one release to the next.
    let class = thrower.and_then(|name| name.rsplit_once('.')?.0.split('$').next());
    let detail = missing_class(root).or(class).map(stable_class);
    [words].into_iter().chain(detail).collect()
}

/// The member that was reached through null, which tells two such bugs in one method apart.
fn null_member<'t>(root: &'t Throwable) -> Option<&'t str> {
    if root.class == "kotlin.UninitializedPropertyAccessException" {
        return between(&root.message, "property ", " ");
    }
    if root.class != "java.lang.NullPointerException" || !root.message.starts_with("Attempt to ") {
        return None;
    }
    let member = between(&root.message, "'", "'")?.split('(').next()?.rsplit('.').next()?;
    member.split('$').next()
}

fn missing_class<'t>(root: &'t Throwable) -> Option<&'t str> {
    between(&root.message, "Didn't find class \"", "\"")
}
