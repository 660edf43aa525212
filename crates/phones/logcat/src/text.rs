//! Small readers of text that several kinds of report share.

use std::collections::BTreeMap;

/// Enough to tell messages apart; what follows is mostly data.
const MAX_SHAPE_WORDS: usize = 24;

pub(crate) fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

pub(crate) fn number_after(text: &str, label: &str) -> Option<u32> {
    let rest = text.split_once(label)?.1.trim_start();
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The rest of the first line that starts with `label`.
pub(crate) fn field<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.trim_start().strip_prefix(label)).map(str::trim)
}

pub(crate) fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

/// The words of a message's first line that are the same at every occurrence. Text in double
/// quotes or brackets, paths, URLs, addresses and whatever looks like a number or an id is left out.
pub(crate) fn shape(message: &str) -> String {
    let mut outside = String::new();
    let (mut depth, mut is_quoted) = (0usize, false);
    for c in message.lines().next().unwrap_or_default().chars() {
        match c {
            '"' => is_quoted = !is_quoted,
            '{' | '[' if !is_quoted => depth += 1,
            '}' | ']' if !is_quoted => depth = depth.saturating_sub(1),
            _ if depth == 0 && !is_quoted => {
                outside.push(c);
                continue;
            }
            _ => {}
        }
        outside.push(' ');
    }
    let words = outside
        .split_whitespace()
        .filter(|chunk| !chunk.contains('/'))
        .flat_map(|chunk| chunk.split('@').next())
        .flat_map(|chunk| chunk.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)))
        .filter(|word| word.contains(char::is_alphabetic) && !is_id(word));
    words.take(MAX_SHAPE_WORDS).collect::<Vec<_>>().join(" ")
}

fn is_id(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
        || (word.len() >= 6 && word.chars().all(|c| c.is_ascii_hexdigit() || c == '-'))
}

/// The frames that make up a runaway recursion, sorted, wherever the stack happened to end.
pub(crate) fn cycle<'a>(frames: impl Iterator<Item = &'a str>, min_turns: usize) -> Vec<String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for frame in frames {
        *counts.entry(frame).or_default() += 1;
    }
    let most = counts.values().copied().max().unwrap_or_default();
    if most < min_turns {
        return Vec::new();
    }
    // The calls that used up the last of the stack can repeat too, but far less often.
    let members = counts.into_iter().filter(|&(_, count)| count >= 2 && count * 8 >= most);
    members.map(|(frame, _)| frame.to_owned()).collect()
}
