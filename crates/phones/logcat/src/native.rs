//! Reads a native crash's signal and backtrace, and picks what identifies the bug.

use tapswarm_core::CrashKind;

use crate::frames::{SIGNED_FRAMES, is_app, stable_name};
use crate::record::Finding;
use crate::text::{between, cycle, field, shape, starts_with_any};

const SYSTEM_FOLDERS: &[&str] =
    &["/system/", "/system_ext/", "/apex/", "/vendor/", "/product/", "/odm/", "[", "<"];
/// Libraries that are on the stack whatever went wrong.
const RUNTIME_LIBRARIES: &[&str] =
    &["libc.so", "libc++", "libart", "libbase.so", "liblog.so", "libsigchain", "libclang_rt"];
/// The ways from a failed check to `abort`, which get linked into apps' own libraries.
const RUNTIME_SYMBOLS: &[&str] = &[
    "std::",
    "core::",
    "alloc::",
    "rust_panic",
    "__rust",
    "__cxa_",
    "__cxxabiv1",
    "__gnu_cxx",
    "__clang_call_terminate",
    "abort_message",
    "demangling_terminate_handler",
    "_Unwind_",
    "_ZSt",
    "_ZNSt",
    "_ZNKSt",
    "_ZN3std",
    "_ZN4core",
    "_ZN9__gnu_cxx",
    "_ZN10__cxxabiv1",
    "art_jni_trampoline",
];
const MANAGED_FILES: &[&str] = &[".oat", ".odex", ".vdex", ".dex", ".jar", ".art"];
/// Turns of a recursion that count as a stack overflow where the tombstone does not name one.
const RUNAWAY_TURNS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    App,
    /// The app's Java or Kotlin code.
    Managed,
    System,
    Runtime,
}

struct Frame<'a> {
    printed: &'a str,
    owner: Owner,
    /// The symbol, or the library where there is none.
    name: String,
    has_symbol: bool,
}

pub(crate) fn is_frame(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with('#') && line.contains(" pc ")
}

/// `report` is a tombstone or libc's one line. A dump that no fatal signal caused gives nothing.
pub(crate) fn finding(report: &str, process: &str) -> Option<Finding> {
    let line = field(report, "signal ").or_else(|| field(report, "Fatal signal "))?;
    let signal = between(line, "(", ")").filter(|name| name.starts_with("SIG"))?;
    let abort_message = field(report, "Abort message:").map(|text| text.trim_matches('\''));
    let cause = field(report, "Cause:");
    let frames: Vec<_> = report.lines().filter_map(|line| frame(line, process)).collect();
    let is_overflow = cause.is_some_and(|cause| cause.contains("stack overflow"));

    let mut traits = vec![signal.to_owned()];
    let recursion = match signal {
        "SIGSEGV" => recursion(&frames, if is_overflow { 2 } else { RUNAWAY_TURNS }),
        _ => Vec::new(),
    };
    traits.extend(if recursion.is_empty() { identity(&frames, abort_message) } else { recursion });
    let first_of = |owner| frames.iter().find(|frame| frame.owner == owner);
    let location = [Owner::App, Owner::Managed, Owner::System, Owner::Runtime]
        .into_iter()
        .find_map(first_of)
        .map(|frame| frame.printed.to_owned());
    Some(Finding {
        kind: CrashKind::Native,
        error: signal.to_owned(),
        message: abort_message.or(cause).map_or_else(|| format!("signal {line}"), str::to_owned),
        location,
        stack: report.to_owned(),
        traits,
        former_traits: None,
    })
}

/// A crash that is known only by the C library's description of its signal.
pub(crate) fn from_description(description: &str, stack: &str) -> Finding {
    let signal = match description.trim_start_matches("Native crash: ") {
        "Segmentation fault" => "SIGSEGV",
        "Aborted" => "SIGABRT",
        "Bus error" => "SIGBUS",
        "Illegal instruction" => "SIGILL",
        "Floating point exception" => "SIGFPE",
        "Trap" | "Trace/breakpoint trap" => "SIGTRAP",
        "Bad system call" => "SIGSYS",
        "Stack fault" => "SIGSTKFLT",
        _ => "Native crash",
    };
    Finding {
        kind: CrashKind::Native,
        error: signal.to_owned(),
        message: description.to_owned(),
        location: None,
        stack: stack.to_owned(),
        traits: vec![signal.to_owned()],
        former_traits: None,
    }
}

fn recursion(frames: &[Frame], min_turns: usize) -> Vec<String> {
    let named = frames.iter().filter(|frame| frame.owner == Owner::App && frame.has_symbol);
    cycle(named.map(|frame| frame.name.as_str()), min_turns)
}

fn identity(frames: &[Frame], abort_message: Option<&str>) -> Vec<String> {
    let top = |owner, count| {
        let mut chosen: Vec<_> = frames.iter().filter(|frame| frame.owner == owner).collect();
        chosen.dedup_by(|a, b| a.name == b.name);
        chosen.truncate(count);
        chosen
    };
    let mut chosen = top(Owner::App, SIGNED_FRAMES);
    let is_vague = !chosen.iter().any(|frame| frame.has_symbol);
    if is_vague {
        if chosen.is_empty() {
            chosen = top(Owner::System, 1);
        }
        chosen.extend(top(Owner::Managed, 1));
        if chosen.is_empty() {
            chosen = top(Owner::Runtime, SIGNED_FRAMES);
        }
    }
    let words = abort_message.filter(|_| is_vague).map(shape);
    chosen.iter().map(|frame| frame.name.clone()).chain(words).collect()
}

/// `#00 pc 0001f3a4  path (offset 0x1000) (symbol+12) (BuildId: 5d1c)`; all after the path is optional.
fn frame<'a>(line: &'a str, process: &str) -> Option<Frame<'a>> {
    if !is_frame(line) {
        return None;
    }
    let (_address, rest) = line.split_once(" pc ")?.1.trim_start().split_once(' ')?;
    let printed = rest.split(" (BuildId:").next()?.trim();
    let (path, mut notes) = printed.split_at(printed.find(" (").unwrap_or(printed.len()));
    while starts_with_any(notes, &[" (offset ", " (deleted)"]) {
        notes = notes.split_once(')').map_or("", |(_, rest)| rest);
    }
    let symbol = notes.trim().strip_prefix('(').map(stable_symbol).filter(|name| !name.is_empty());
    let library = path.rsplit(['/', '!']).next()?;

    let is_managed = MANAGED_FILES.iter().any(|ending| library.ends_with(ending))
        || path.contains("jit-")
        || path.contains("dalvik-")
        || (library.ends_with(".apk") && symbol.is_some_and(is_java_method));
    let (owner, name) = if is_managed {
        match symbol.and_then(|symbol| stable_name(symbol.trim_start_matches("[DEDUPED] "))) {
            Some(method) if is_app(&method, process) => (Owner::Managed, method),
            _ => return None,
        }
    } else {
        let is_runtime = starts_with_any(library, RUNTIME_LIBRARIES)
            || symbol.is_some_and(|symbol| {
                symbol == "abort"
                    || symbol.ends_with("rust_begin_unwind")
                    || starts_with_any(symbol, RUNTIME_SYMBOLS)
            });
        let owner = if is_runtime {
            Owner::Runtime
        } else if path != process && starts_with_any(path, SYSTEM_FOLDERS) {
            Owner::System
        } else {
            Owner::App
        };
        // Anonymous memory is named by its address.
        let place = if path.starts_with(['<', '[']) { "anonymous" } else { library };
        (owner, symbol.unwrap_or(place).to_owned())
    };
    Some(Frame { printed, owner, name, has_symbol: symbol.is_some() })
}

fn is_java_method(symbol: &str) -> bool {
    symbol.contains('.') && !symbol.contains("::") && !symbol.starts_with('_')
}

/// Drops the offset, and the suffixes that compilers derive from the build.
fn stable_symbol(note: &str) -> &str {
    let mut symbol = note.strip_suffix(')').unwrap_or(note);
    if let Some((name, offset)) = symbol.rsplit_once('+')
        && offset.trim_start_matches("0x").bytes().all(|byte| byte.is_ascii_hexdigit())
    {
        symbol = name;
    }
    for suffix in [" (.", ".llvm.", ".__uniq.", ".cfi", ".cold", ".isra.", ".part.", ".constprop."]
    {
        symbol = symbol.split(suffix).next().unwrap_or(symbol);
    }
    // Rust's hash of the crate and its version, demangled or not.
    for mark in ["::h", "17h"] {
        if let Some((name, hash)) = symbol.rsplit_once(mark)
            && hash.len() >= 16
            && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
        {
            symbol = name;
        }
    }
    symbol
}
