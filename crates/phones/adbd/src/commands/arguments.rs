//! The two ways in which Android's commands read their arguments.

use std::str::FromStr;

use super::reply::Reply;

/// As the system services read them: in order, with options before operands.
pub(super) struct Words<'w> {
    pub verb: &'w str,
    pub rest: &'w [&'w str],
    pub api_level: u32,
}

impl<'w> Words<'w> {
    pub fn new(arguments: &'w [&'w str], api_level: u32) -> Self {
        let (verb, rest) = arguments.split_first().unwrap_or((&"", &[]));
        Self { verb, rest, api_level }
    }

    pub fn next(&mut self) -> Option<&'w str> {
        self.rest.split_off_first().copied()
    }

    pub fn option(&mut self) -> Option<&'w str> {
        self.rest.first().filter(|word| word.len() > 1 && word.starts_with('-'))?;
        self.next().filter(|option| *option != "--")
    }

    /// For commands in which the one user's number is the only option that matters.
    pub fn skip_user(&mut self) {
        if let ["--user", _, rest @ ..] = self.rest {
            self.rest = rest;
        }
    }

    pub fn required(&mut self) -> Result<&'w str, Reply> {
        let verb = self.verb;
        self.next().ok_or_else(|| self.illegal(&format!("Argument expected after \"{verb}\"")))
    }

    pub fn number<N: FromStr>(&mut self) -> Result<N, Reply> {
        let word = self.required()?;
        let exception = format!("java.lang.NumberFormatException: For input string: \"{word}\"");
        word.parse().map_err(|_| self.exception(&exception))
    }

    pub fn illegal(&self, problem: &str) -> Reply {
        Reply::illegal_argument(self.api_level, self.verb, problem)
    }

    pub fn exception(&self, exception: &str) -> Reply {
        Reply::exception(self.api_level, self.verb, exception)
    }
}

/// As getopt reads them: single letters, which may be joined and may follow operands.
pub(super) struct Options<'o> {
    pub letters: Vec<(char, &'o str)>,
    pub operands: Vec<&'o str>,
}

impl<'o> Options<'o> {
    /// In `known`, a colon follows each letter that takes a value.
    pub fn parse(program: &str, known: &str, mut arguments: &[&'o str]) -> Result<Self, Reply> {
        let refuse =
            |problem| Reply::error(1, format!("{program}: {problem} (see \"{program} --help\")"));
        let mut options = Self { letters: Vec::new(), operands: Vec::new() };
        while let Some(&word) = arguments.split_off_first() {
            if word == "--" {
                options.operands.extend(arguments);
                break;
            }
            let Some(mut joined) = word.strip_prefix('-').filter(|rest| !rest.is_empty()) else {
                options.operands.push(word);
                continue;
            };
            while let Some(letter) = joined.chars().next() {
                let found = known.split_once(letter).filter(|_| letter != ':');
                let (_, after) =
                    found.ok_or_else(|| refuse(format!("Unknown option '{joined}'")))?;
                joined = &joined[letter.len_utf8()..];
                let value = match (after.starts_with(':'), joined) {
                    (false, _) => "",
                    (true, "") => (arguments.split_off_first().copied())
                        .ok_or_else(|| refuse(format!("Missing argument to -{letter}")))?,
                    (true, _) => std::mem::take(&mut joined),
                };
                options.letters.push((letter, value));
            }
        }
        Ok(options)
    }

    pub fn values(&self, letter: char) -> impl Iterator<Item = &'o str> {
        self.letters.iter().filter(move |(given, _)| *given == letter).map(|(_, value)| *value)
    }

    pub fn value(&self, letter: char) -> Option<&'o str> {
        self.values(letter).last()
    }

    pub fn has(&self, letter: char) -> bool {
        self.value(letter).is_some()
    }
}
