//! Splits a line in any of logcat's formats into its prefix and its message.

use std::time::Duration;

use crate::text::starts_with_any;

/// Who wrote a line and when, as far as its format says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Prefix<'a> {
    /// Comparable within one log only: most formats have no year.
    pub time: Option<Duration>,
    pub pid: Option<u32>,
    pub tid: Option<u32>,
    /// Empty in the `thread` format.
    pub tag: &'a str,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Line<'a> {
    Prefixed(Prefix<'a>, &'a str),
    /// The `long` format's heading, which stands for the prefix of the lines below it.
    Heading(Prefix<'a>),
    /// logcat's own line between the records of two buffers.
    Divider,
    Bare(&'a str),
}

/// A line's time in any format. It can be compared only with others of the same log.
pub fn time_of(line: &str) -> Option<Duration> {
    match Line::parse(line) {
        Line::Prefixed(prefix, _) | Line::Heading(prefix) => prefix.time,
        Line::Divider | Line::Bare(_) => None,
    }
}

impl<'a> Line<'a> {
    pub fn parse(raw: &'a str) -> Self {
        let line = without_color(raw.trim_start_matches('\u{feff}').trim_end());
        if starts_with_any(line, &["--------- beginning of ", "--------- switch to "]) {
            return Self::Divider;
        }
        let heading = line.strip_prefix("[ ").and_then(|inner| inner.strip_suffix(" ]"));
        if let Some(prefix) = heading.and_then(long_heading) {
            return Self::Heading(prefix);
        }
        if let Some((prefix, message)) = prefixed(line) {
            return Self::Prefixed(prefix, message);
        }
        // Monkey prints its reports as comments.
        let comment = line.strip_prefix("//").map(|text| text.strip_prefix(' ').unwrap_or(text));
        Self::Bare(comment.unwrap_or(line))
    }
}

fn without_color(line: &str) -> &str {
    let line = line.trim_start_matches("\u{1b}[0m").trim_end_matches("\u{1b}[0m");
    line.strip_prefix("\u{1b}[")
        .and_then(|code| code.split_once('m'))
        .map_or(line, |(_, rest)| rest)
}

fn long_heading(inner: &str) -> Option<Prefix<'_>> {
    let (time, rest) = timestamp(inner);
    let (before, tag) = rest.split_once('/')?;
    let mut ids = before.rsplit([' ', ':']).filter(|id| !id.is_empty());
    ids.next().filter(|level| is_level(level))?;
    let tid = ids.next()?.parse().ok();
    let pid = ids.next()?.parse().ok();
    Some(Prefix { time: Some(time?), pid, tid, tag: tag.trim() })
}

fn prefixed(line: &str) -> Option<(Prefix<'_>, &str)> {
    let (time, mut rest) = timestamp(line);
    let mut prefix = Prefix { time, ..Prefix::default() };
    // A zone, a uid, a pid and a tid can stand before the level.
    for position in 0..5 {
        rest = rest.trim_start();
        let (token, after) = word(rest);
        // A pasted excerpt can start in the middle of the number before the level.
        if is_level(token.trim_start_matches(|c: char| c.is_ascii_digit())) {
            let (tag, message) = tag_and_message(after)?;
            let is_plausible = time.is_some() || !tag.contains(' ');
            return is_plausible.then_some((Prefix { tag, ..prefix }, message));
        }
        if token.get(..1).is_some_and(is_level) {
            match token.as_bytes().get(1) {
                Some(b'/') if token != "I/O" => return brief(prefix, &rest[2..]),
                Some(b'(') => return process_or_thread(prefix, &rest[2..]),
                _ => {}
            }
        }
        if let Ok(id) = token.parse() {
            // The last two numbers are the pid and the tid.
            (prefix.pid, prefix.tid) = (prefix.tid.or(Some(id)), Some(id));
        } else if let Some((pid, tid)) = studio_ids(token) {
            (prefix.pid, prefix.tid) = (Some(pid), Some(tid));
            if !token.contains('/') {
                return studio_columns(prefix, after);
            }
        } else if time.is_none() {
            if position == 0 && matches!(token, "AndroidRuntime:" | "ActivityManager:" | "DEBUG") {
                let (tag, message) = tag_and_message(rest)?;
                return Some((Prefix { tag, ..prefix }, message));
            }
            if position > 0 || !(token == "?" || token.contains('.')) || token.ends_with(':') {
                return None;
            }
        }
        rest = after;
    }
    None
}

/// `Tag( pid): message`, with an optional `uid:` before the pid, or `Tag: message`.
fn brief<'a>(prefix: Prefix<'a>, text: &'a str) -> Option<(Prefix<'a>, &'a str)> {
    let with_pid = text.split_once("):").and_then(|(head, message)| {
        let (tag, ids) = head.rsplit_once('(').filter(|(tag, _)| !tag.contains(": "))?;
        let pid = ids.rsplit([' ', ':']).next()?.parse().ok()?;
        let message = message.strip_prefix(' ').unwrap_or(message);
        Some((Prefix { pid: Some(pid), tag: tag.trim(), ..prefix }, message))
    });
    with_pid.or_else(|| tag_and_message(text).map(|(tag, rest)| (Prefix { tag, ..prefix }, rest)))
}

/// `pid) message  (Tag)` or `pid: tid) message`.
fn process_or_thread<'a>(prefix: Prefix<'a>, text: &'a str) -> Option<(Prefix<'a>, &'a str)> {
    let (ids, rest) = text.split_once(')')?;
    let message = rest.strip_prefix(' ').unwrap_or(rest);
    if let Some((pid, tid)) = ids.split_once(':') {
        let (pid, tid) = (pid.trim().parse().ok()?, tid.trim().parse().ok()?);
        return Some((Prefix { pid: Some(pid), tid: Some(tid), ..prefix }, message));
    }
    let (message, tag) = message.strip_suffix(')')?.rsplit_once("  (")?;
    Some((Prefix { pid: Some(ids.trim().parse().ok()?), tag, ..prefix }, message))
}

/// Android Studio's `pid-tid`, followed by `/package` in its old format.
fn studio_ids(token: &str) -> Option<(u32, u32)> {
    let (pid, tid) = token.split('/').next()?.split_once('-')?;
    Some((pid.parse().ok()?, tid.parse().ok()?))
}

/// Android Studio's new format: the tag, the package and the level in padded columns.
fn studio_columns<'a>(prefix: Prefix<'a>, text: &'a str) -> Option<(Prefix<'a>, &'a str)> {
    let (tag, mut rest) = word(text);
    for _ in 0..6 {
        let (token, after) = word(rest);
        if is_level(token) {
            return Some((Prefix { tag, ..prefix }, after.strip_prefix("  ").unwrap_or(after)));
        }
        rest = after;
    }
    None
}

fn tag_and_message(text: &str) -> Option<(&str, &str)> {
    let (tag, message) = text.split_once(": ").or_else(|| Some((text.strip_suffix(':')?, "")))?;
    Some((tag.trim(), message))
}

fn is_level(token: &str) -> bool {
    matches!(token, "V" | "D" | "I" | "W" | "E" | "F" | "A")
}

fn word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find([' ', '\t']).unwrap_or(text.len()))
}

fn timestamp(line: &str) -> (Option<Duration>, &str) {
    let (first, after_first) = word(line);
    if !first.starts_with(|c: char| c.is_ascii_digit()) {
        return (None, line);
    }
    if let Some(time) = seconds(first).or_else(|| time_of_day(first)) {
        return (Some(time), after_first);
    }
    let (second, after_second) = word(after_first);
    match date(first).zip(time_of_day(second)) {
        Some((date, time)) => (Some(date + time), after_second),
        None => (None, line),
    }
}

/// Gives every month 31 days, which can only make two lines look further apart.
fn date(token: &str) -> Option<Duration> {
    let mut fields = token.rsplit('-').map(|field| field.parse::<u8>().ok().map(u64::from));
    let (day, month) = (fields.next()??, fields.next()??);
    Some(Duration::from_secs((month * 31 + day) * 86_400))
}

fn time_of_day(token: &str) -> Option<Duration> {
    let (hours, rest) = token.trim_end_matches(':').split_once(':')?;
    let (minutes, rest) = rest.split_once(':')?;
    let minutes =
        u64::from(hours.parse::<u8>().ok()?) * 60 + u64::from(minutes.parse::<u8>().ok()?);
    Some(Duration::from_secs(minutes * 60) + seconds(rest)?)
}

fn seconds(token: &str) -> Option<Duration> {
    let (whole, fraction) = token.split_once('.')?;
    let is_number = |digits: &str, most: usize| {
        digits.len() <= most && digits.bytes().all(|digit| digit.is_ascii_digit())
    };
    if !is_number(whole, 12) || !is_number(fraction, 9) {
        return None;
    }
    let nanos = fraction.parse::<u32>().ok()? * 10u32.pow(9 - fraction.len() as u32);
    Some(Duration::new(whole.parse().ok()?, nanos))
}
