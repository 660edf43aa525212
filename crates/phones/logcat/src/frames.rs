//! Java stack frames: their stable names, and which of them identify a bug.

use crate::text::starts_with_any;

/// One frame cannot tell the callers of a shared helper apart; many split one bug by its callers.
pub(crate) const SIGNED_FRAMES: usize = 3;

/// Code that changes with the Android version or the toolchain, not with the app.
const PLATFORM: &[&str] = &[
    "android.",
    "androidx.",
    "com.android.",
    "com.google.android.material.",
    "dalvik.",
    "de.robv.android.xposed.",
    "j$.",
    "java.",
    "javax.",
    "jdk.",
    "kotlin.",
    "kotlinx.",
    "libcore.",
    "miui.",
    "org.apache.harmony.",
    "org.chromium.",
    "org.json.",
    "org.xmlpull.",
    "sun.",
];

#[derive(Clone, Debug)]
pub(crate) struct Frame<'a> {
    /// As printed, without the leading `at`.
    pub printed: &'a str,
    /// `class.method` without generated parts.
    pub name: String,
}

/// The part of a line after `at`, if it is a Java frame. JavaScript frames in a message are not.
pub(crate) fn frame_text(line: &str) -> Option<&str> {
    let printed = line.trim().strip_prefix("at ")?;
    let (method, _) = printed.split_once('(')?;
    (method.contains('.') && !method.contains(' ')).then_some(printed)
}

impl<'a> Frame<'a> {
    /// Gives nothing for a frame that a compiler made up only to forward a call.
    pub fn parse(printed: &'a str) -> Option<Self> {
        Some(Self { printed, name: stable_name(printed.split('(').next()?)? })
    }
}

/// Without what else changes from build to build, and release 0.1 signed all the same: the classes
/// that D8 and R8 make up, and the build variant in the name of an `internal` Kotlin function.
pub(crate) fn lasting<'a>(frames: &[Frame<'a>]) -> Vec<Frame<'a>> {
    let is_variant = |part: &str| {
        part.contains('_')
            && ["debug", "release"].iter().any(|end| part.to_lowercase().ends_with(end))
    };
    let plain = |frame: &Frame<'a>| {
        let name =
            frame.name.rsplit_once('$').filter(|(_, last)| !last.contains('.') && is_variant(last));
        Frame { name: name.map_or(&*frame.name, |(name, _)| name).to_owned(), ..*frame }
    };
    frames.iter().filter(|frame| !frame.printed.contains("8$$SyntheticClass")).map(plain).collect()
}

/// All the lambdas of a composable function have one name but for their numbers.
pub(crate) fn is_in_composable_lambda(name: &str) -> bool {
    let Some((_, inside)) = name.split_once("Kt.").or(name.split_once("Kt$")) else { return false };
    let is_lambda = inside.contains("lambda") || inside.contains(".invoke");
    is_lambda && (inside.starts_with(char::is_uppercase) || name.contains("ComposableSingletons"))
}

/// It comes with the phone, and words its messages anew from one Android to the next.
pub(crate) fn is_of_android(name: &str) -> bool {
    starts_with_any(
        name,
        &["android.", "com.android.", "dalvik.", "java.", "javax.", "jdk.", "libcore.", "sun."],
    )
}

pub(crate) fn stable_name(qualified_method: &str) -> Option<String> {
    let (class, method) = qualified_method.rsplit_once('.')?;
    let is_bridge = ["$$Lambda", "Synthetic", "$Proxy"]
        .iter()
        .any(|mark| class.find('$').is_some_and(|start| class[start..].contains(mark)))
        || starts_with_any(method, &["access$", "$r8$", "-$$Nest$", "-wrap", "-get", "-set"]);
    if is_bridge {
        return None;
    }
    // D8 appends the class's name after a lambda's number.
    let mut method: Vec<_> =
        method.split('$').map(unnumbered_lambda).take_while(|part| !is_counter(part)).collect();
    method.dedup_by(|a, b| a == b && *a == "lambda");
    Some(format!("{}.{}", stable_class(class), method.join("$")))
}

pub(crate) fn stable_class(class: &str) -> String {
    let parts = class.split('$').map(unnumbered_lambda).filter(|part| !is_counter(part));
    // A local class has its counter before its name.
    let names = parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()));
    names.collect::<Vec<_>>().join("$")
}

/// Kotlin and Compose number lambdas as `lambda-3` or `lambda_3`, in classes and in methods.
fn unnumbered_lambda(part: &str) -> &str {
    if part.strip_prefix("lambda").is_some_and(is_counter) { "lambda" } else { part }
}

/// Compose's numbers are hashes, which can be negative.
fn is_counter(part: &str) -> bool {
    let digits = part.trim_start_matches(['-', '_']);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn is_app(name: &str, package: &str) -> bool {
    is_within(name, package) || !starts_with_any(name, PLATFORM)
}

/// Whether the code shares the package's first two names, as an app's libraries do not.
fn is_own(name: &str, package: &str) -> bool {
    let vendor = package.match_indices('.').nth(1).map_or(package, |(end, _)| &package[..end]);
    is_within(name, vendor)
}

fn is_within(name: &str, package: &str) -> bool {
    package.contains('.') && name.strip_prefix(package).is_some_and(|rest| rest.starts_with('.'))
}

/// The first frames outside the platform, and the app's own first frame if libraries hide it.
pub(crate) fn telling<'f, 'a>(frames: &'f [Frame<'a>], package: &str) -> Vec<&'f Frame<'a>> {
    let mut app: Vec<_> = frames.iter().filter(|frame| is_app(&frame.name, package)).collect();
    app.dedup_by(|a, b| a.name == b.name);
    let first_own = app.iter().position(|frame| is_own(&frame.name, package));
    let chosen = |index: usize| index < SIGNED_FRAMES || Some(index) == first_own;
    app.into_iter()
        .enumerate()
        .filter(|(index, _)| chosen(*index))
        .map(|(_, frame)| frame)
        .collect()
}

pub(crate) fn location(frames: &[Frame], package: &str) -> Option<String> {
    let app = telling(frames, package);
    let own = app.iter().find(|frame| is_own(&frame.name, package));
    own.or(app.first()).copied().or(frames.first()).map(|frame| frame.printed.to_owned())
}
