//! Commands that print and filter.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use md5::Md5;
use regex_lite::{RegexBuilder, escape};
use sha2::{Digest, Sha256};

use super::arguments::{Options, Words};
use super::reply::{Answer, Reply, done, say, say_lines};
use crate::agent::base64_lines;
use crate::shell::{MAX_TEXT_BYTES, Shell, Source};

/// The first file named, or else standard input.
fn source(shell: &Shell, program: &str, paths: &[&str]) -> Result<Source, Reply> {
    let Some(path) = paths.first().filter(|path| **path != "-") else {
        return Ok(shell.stdin.clone());
    };
    let content = shell.phone.lock().files.read(path);
    let content =
        content.map_err(|error| Reply::error(1, format!("{program}: {path}: {error}")))?;
    Ok(Source::of(content.to_vec()))
}

async fn whole(shell: &Shell, program: &str, paths: &[&str]) -> Result<Vec<u8>, Reply> {
    match source(shell, program, paths)?.read(MAX_TEXT_BYTES + 1).await {
        bytes if bytes.len() <= MAX_TEXT_BYTES => Ok(bytes),
        _ => Err(Reply::error(1, format!("{program}: Out of memory"))),
    }
}

fn or_stdin<'p>(paths: &'p [&'p str]) -> &'p [&'p str] {
    if paths.is_empty() { &["-"] } else { paths }
}

pub(super) async fn cat(shell: &Shell, arguments: &[&str]) -> Answer {
    let (options, mut reply) = (Options::parse("cat", "u", arguments)?, Reply::default());
    for path in or_stdin(&options.operands) {
        match source(shell, "cat", &[path]) {
            Ok(source) => {
                while let Some(chunk) = source.next().await {
                    shell.stdout.write(&chunk.bytes).await?;
                }
            }
            Err(failure) => reply.complain(failure.stderr.trim_end().to_owned()),
        }
    }
    Ok(reply)
}

/// md5, md5sum and sha256sum.
pub(super) async fn digest(shell: &Shell, name: &str, arguments: &[&str]) -> Answer {
    async fn hex<D: Digest>(source: Source) -> String {
        let mut digest = D::new();
        while let Some(chunk) = source.next().await {
            digest.update(&chunk.bytes);
        }
        digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }

    let (options, mut reply) = (Options::parse(name, "b", arguments)?, Reply::default());
    for path in or_stdin(&options.operands) {
        let sum = match source(shell, name, &[path]) {
            Ok(source) if name == "sha256sum" => hex::<Sha256>(source).await,
            Ok(source) => hex::<Md5>(source).await,
            Err(failure) => {
                reply.complain(failure.stderr.trim_end().to_owned());
                continue;
            }
        };
        let line = if options.has('b') { format!("{sum}\n") } else { format!("{sum}  {path}\n") };
        reply.stdout.extend(line.bytes());
    }
    Ok(reply)
}

/// In a basic regular expression, these are special only after a backslash.
fn extended(basic: &str) -> String {
    let (mut pattern, mut letters) = (String::new(), basic.chars());
    while let Some(letter) = letters.next() {
        let escaped = if letter == '\\' { letters.next() } else { None };
        let is_flipped = "|+?(){}".contains(escaped.unwrap_or(letter));
        if escaped.is_some() != is_flipped {
            pattern.push('\\');
        }
        pattern.push(escaped.unwrap_or(letter));
    }
    pattern
}

pub(super) async fn grep(shell: &Shell, arguments: &[&str]) -> Answer {
    let trouble = |reply| Reply { status: 2, ..reply };
    let mut options = Options::parse("grep", "A:EFace:im:oqsv", arguments).map_err(trouble)?;
    let mut patterns: Vec<_> = options.values('e').collect();
    if patterns.is_empty() && !options.operands.is_empty() {
        patterns.push(options.operands.remove(0));
    }
    let translate = |pattern: &&str| match () {
        () if options.has('F') => escape(pattern),
        () if options.has('E') => (*pattern).to_owned(),
        () => extended(pattern),
    };
    let pattern = patterns.iter().map(translate).reduce(|all, next| format!("{all}|{next}"));
    let pattern = pattern.ok_or_else(|| Reply::error(2, "grep: no REGEX"))?;
    let regex = (RegexBuilder::new(&pattern).case_insensitive(options.has('i')).build())
        .map_err(|error| Reply::error(2, format!("grep: bad regex '{pattern}': {error}")))?;
    let count = |letter| options.value(letter).and_then(|count| count.parse::<usize>().ok());
    let limit = if options.has('q') { Some(1) } else { count('m') };
    let source = source(shell, "grep", &options.operands).map_err(trouble)?;
    let (mut matches, mut context) = (0, 0);
    while (Some(matches) != limit || context > 0)
        && let Some(bytes) = source.line(MAX_TEXT_BYTES).await
    {
        let text = String::from_utf8_lossy(&bytes);
        let line = text.trim_end_matches('\n');
        if Some(matches) != limit && regex.is_match(line) != options.has('v') {
            (matches, context) = (matches + 1, count('A').unwrap_or(0));
        } else if context > 0 {
            context -= 1;
        } else {
            continue;
        }
        let shown = match () {
            () if options.has('q') || options.has('c') => String::new(),
            () if options.has('o') => {
                regex.find_iter(line).flat_map(|found| [found.as_str(), "\n"]).collect()
            }
            () => format!("{line}\n"),
        };
        shell.stdout.write(shown.as_bytes()).await?;
    }
    let total = say_lines(options.has('c').then(|| matches.to_string()))?;
    Ok(Reply { status: (matches == 0).into(), ..total })
}

/// head and tail.
pub(super) async fn end(shell: &Shell, name: &str, arguments: &[&str]) -> Answer {
    let mut arguments = arguments.to_vec();
    if let Some(count) = arguments.first().and_then(|first| first.strip_prefix('-'))
        && count.parse::<usize>().is_ok()
    {
        arguments.splice(..1, ["-n", count]);
    }
    let options = Options::parse(name, "c:n:", &arguments)?;
    let count = options.value('c').or(options.value('n')).unwrap_or("10");
    let count: usize =
        count.parse().map_err(|_| Reply::error(1, format!("{name}: not integer: {count}")))?;
    if name == "tail" {
        let bytes = whole(shell, name, &options.operands).await?;
        let lines = bytes.split_inclusive(|&byte| byte == b'\n').rev().take(count);
        let length = if options.has('c') { count } else { lines.map(<[u8]>::len).sum() };
        return say(&bytes[bytes.len().saturating_sub(length)..]);
    }
    let source = source(shell, name, &options.operands)?;
    if options.has('c') {
        return say(source.read(count.min(MAX_TEXT_BYTES)).await);
    }
    for _ in 0..count {
        let Some(line) = source.line(MAX_TEXT_BYTES).await else { break };
        shell.stdout.write(&line).await?;
    }
    done()
}

pub(super) async fn wc(shell: &Shell, arguments: &[&str]) -> Answer {
    let options = Options::parse("wc", "clw", arguments)?;
    let bytes = whole(shell, "wc", &options.operands).await?;
    let words = bytes.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).count();
    let counts =
        [('l', memchr::memchr_iter(b'\n', &bytes).count()), ('w', words), ('c', bytes.len())];
    let columns: Vec<_> = (counts.iter())
        .filter(|(letter, _)| options.letters.is_empty() || options.has(*letter))
        .map(|(_, count)| count.to_string())
        .chain(options.operands.first().map(ToString::to_string))
        .collect();
    say_lines([columns.join(" ")])
}

pub(super) async fn base64(shell: &Shell, arguments: &[&str]) -> Answer {
    let options = Options::parse("base64", "d", arguments)?;
    let mut bytes = whole(shell, "base64", &options.operands).await?;
    if !options.has('d') {
        return say(base64_lines(&bytes));
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    say(BASE64_STANDARD.decode(bytes).map_err(|_| Reply::error(1, "base64: bad input"))?)
}

fn unescape(text: &str) -> String {
    let (mut plain, mut letters) = (String::new(), text.chars());
    while let Some(letter) = letters.next() {
        match (letter == '\\').then(|| letters.next()).flatten() {
            None => plain.push(letter),
            Some('n') => plain.push('\n'),
            Some('r') => plain.push('\r'),
            Some('t') => plain.push('\t'),
            Some('\\') => plain.push('\\'),
            Some(other) => plain.extend(['\\', other]),
        }
    }
    plain
}

/// mksh's, which reads backslashes unless told not to.
pub(super) fn echo(arguments: &[&str]) -> Answer {
    let count = arguments.iter().take_while(|word| matches!(**word, "-n" | "-e" | "-E")).count();
    let (options, words) = arguments.split_at(count);
    let text = words.join(" ");
    let text = if options.contains(&"-E") { text } else { unescape(&text) };
    say(text + if options.contains(&"-n") { "" } else { "\n" })
}

pub(super) fn printf(mut words: Words<'_>) -> Answer {
    let (format, mut text) = (unescape(words.verb), String::new());
    loop {
        let (mut letters, unused) = (format.chars(), words.rest.len());
        while let Some(letter) = letters.next() {
            match (letter == '%').then(|| letters.next()).flatten() {
                None | Some('%') => text.push(letter),
                Some('s' | 'd') => text += words.next().unwrap_or_default(),
                Some(other) => return Err(Reply::error(1, format!("printf: bad %{other}"))),
            }
        }
        if words.rest.is_empty() || words.rest.len() == unused || text.len() > MAX_TEXT_BYTES {
            return say(text);
        }
    }
}
