//! Reads an uncaught exception with its causes, and picks what identifies the bug.

use tapswarm_core::CrashKind;

use crate::frames::{self, Frame, frame_text, is_app, stable_class};
use crate::record::Finding;
use crate::text::{between, cycle, shape};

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
    let mut traits = vec![stable_class(root.class)];
    traits.extend(identity(root, &frames[..depth_of_root], &frames, package));
    Some(Finding {
        kind: CrashKind::Java,
        error: outermost.class.to_owned(),
        message: outermost.message.lines().next().unwrap_or_default().to_owned(),
        location: frames::location(&frames, package),
        stack: stack.to_owned(),
        traits,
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
        traits: vec![stable_class(class), shape(message)],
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
        return script_identity(&root.message);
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

/// React Native throws every JavaScript error from one place, with the real stack in the message.
fn script_identity(message: &str) -> Vec<String> {
    let stack = message.split_once("stack:").map_or(message, |(_, stack)| stack);
    let functions = stack.lines().skip(1).filter_map(|line| {
        let hermes = line.strip_prefix("at ").and_then(|frame| frame.split([' ', '(']).next());
        hermes.or_else(|| line.split_once('@').map(|(function, _)| function))
    });
    // Minified names change with every build.
    let named = functions.filter(|name| name.len() > 2 && !name.contains(['<', ':']));
    let named = named.filter(|name| *name != "anonymous").take(frames::SIGNED_FRAMES);
    [shape(message)].into_iter().chain(named.map(str::to_owned)).collect()
}
