//! Reads a script's commands.

use super::syntax::{Body, Command, CommandList, Job, Mode, Pipeline, Redirection};

const MAX_NESTING: usize = 12;
const CLOSERS: [&str; 7] = ["then", "elif", "else", "fi", "do", "done", "}"];
const REDIRECTIONS: [(&str, Mode); 4] =
    [(">>", Mode::Append), (">&", Mode::Duplicate), (">", Mode::Write), ("<", Mode::Read)];

/// In the words of mksh, Android's shell.
pub(super) type Parsed<T> = Result<T, String>;

pub(super) fn parse(text: &str, depth: usize) -> Parsed<CommandList> {
    let mut parser = Parser { rest: text, depth };
    let script = parser.script()?;
    if parser.rest.is_empty() { Ok(script) } else { Err(parser.unexpected()) }
}

pub(super) struct Parser<'p> {
    pub rest: &'p str,
    pub depth: usize,
}

pub(super) fn ends_word(letter: char) -> bool {
    " \t\n;&|()<>".contains(letter)
}

pub(super) fn name_length(text: &str) -> usize {
    let is_part = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return 0;
    }
    text.find(|letter| !is_part(letter)).unwrap_or(text.len())
}

impl<'p> Parser<'p> {
    pub fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    pub fn take(&mut self, length: usize) -> &'p str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest.starts_with('#') {
            self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
        }
    }

    fn operator(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.eat(token)
    }

    fn skip_lines(&mut self) {
        while self.operator("\n") {}
    }

    fn bare_word(&self) -> &'p str {
        self.rest.split(ends_word).next().unwrap_or_default()
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.bare_word() == keyword && self.eat(keyword)
    }

    fn unexpected(&self) -> String {
        match (self.bare_word(), self.rest.chars().next()) {
            (_, None) => "syntax error: unexpected EOF".to_owned(),
            ("", Some(operator)) => format!("syntax error: unexpected '{operator}'"),
            (word, _) => format!("syntax error: unexpected '{word}'"),
        }
    }

    fn script(&mut self) -> Parsed<CommandList> {
        if self.depth == MAX_NESTING {
            return Err("syntax error: nested too deeply".to_owned());
        }
        self.depth += 1;
        let mut jobs = Vec::new();
        loop {
            self.skip_lines();
            let is_closed = self.rest.starts_with(')') || CLOSERS.contains(&self.bare_word());
            if is_closed || self.rest.is_empty() {
                break;
            }
            let pipelines = self.pipelines()?;
            let is_background = self.operator("&");
            jobs.push(Job { pipelines, is_background });
            if !(is_background || self.eat(";") || self.eat("\n")) {
                break;
            }
        }
        self.depth -= 1;
        Ok(jobs)
    }

    fn script_until(&mut self, closer: &str) -> Parsed<CommandList> {
        let script = self.script()?;
        if self.keyword(closer) { Ok(script) } else { Err(self.unexpected()) }
    }

    /// After the opening parenthesis.
    pub fn parenthesized(&mut self) -> Parsed<CommandList> {
        let script = self.script()?;
        if self.operator(")") { Ok(script) } else { Err("syntax error: unmatched '('".to_owned()) }
    }

    fn pipelines(&mut self) -> Parsed<Vec<Pipeline>> {
        let (mut pipelines, mut after_success) = (Vec::new(), None);
        loop {
            let is_negated = self.keyword("!");
            let mut commands = vec![self.command()?];
            while !self.rest.starts_with("||") && self.eat("|") {
                self.skip_lines();
                commands.push(self.command()?);
            }
            pipelines.push(Pipeline { after_success, is_negated, commands });
            after_success = match () {
                () if self.eat("&&") => Some(true),
                () if self.eat("||") => Some(false),
                () => return Ok(pipelines),
            };
            self.skip_lines();
        }
    }

    /// Leaves no blanks before the next token.
    fn command(&mut self) -> Parsed<Command> {
        let mut redirections = Vec::new();
        let body = if self.operator("(") {
            Body::Subshell(self.parenthesized()?)
        } else if self.keyword("{") {
            Body::Group(self.script_until("}")?)
        } else if self.keyword("if") {
            self.conditional()?
        } else if self.keyword("for") {
            self.iteration()?
        } else if let looping @ ("while" | "until") = self.bare_word() {
            self.eat(looping);
            let (condition, body) = (self.script_until("do")?, self.script_until("done")?);
            Body::Loop { while_success: looping == "while", condition, body }
        } else {
            self.simple(&mut redirections)?
        };
        while self.redirection(&mut redirections)? {}
        Ok(Command { body, redirections })
    }

    fn conditional(&mut self) -> Parsed<Body> {
        let mut branches = vec![(self.script_until("then")?, self.script()?)];
        while self.keyword("elif") {
            branches.push((self.script_until("then")?, self.script()?));
        }
        self.keyword("else");
        Ok(Body::If { branches, otherwise: self.script_until("fi")? })
    }

    fn iteration(&mut self) -> Parsed<Body> {
        self.skip_blanks();
        let name = self.take(name_length(self.rest)).to_owned();
        if name.is_empty() || !self.keyword("in") {
            return Err(self.unexpected());
        }
        let mut words = Vec::new();
        while !self.operator(";") && !self.eat("\n") {
            words.push(self.word()?.ok_or_else(|| self.unexpected())?);
        }
        self.skip_lines();
        if !self.keyword("do") {
            return Err(self.unexpected());
        }
        Ok(Body::For { name, words, body: self.script_until("done")? })
    }

    fn simple(&mut self, redirections: &mut Vec<Redirection>) -> Parsed<Body> {
        let (mut assignments, mut words) = (Vec::new(), Vec::new());
        loop {
            while self.redirection(redirections)? {}
            let length = name_length(self.rest);
            if words.is_empty() && length > 0 && self.rest[length..].starts_with('=') {
                let name = self.take(length).to_owned();
                self.eat("=");
                assignments.push((name, self.word()?.unwrap_or_default()));
            } else if let Some(word) = self.word()? {
                words.push(word);
            } else if assignments.is_empty() && words.is_empty() && redirections.is_empty() {
                return Err(self.unexpected());
            } else {
                return Ok(Body::Simple { assignments, words });
            }
        }
    }

    fn redirection(&mut self, found: &mut Vec<Redirection>) -> Parsed<bool> {
        self.skip_blanks();
        let digit = self.rest.bytes().next().filter(u8::is_ascii_digit);
        let rest = &self.rest[usize::from(digit.is_some())..];
        let Some((token, mode)) = REDIRECTIONS.iter().find(|(token, _)| rest.starts_with(token))
        else {
            return Ok(false);
        };
        self.rest = &rest[token.len()..];
        self.skip_blanks();
        let descriptor = digit.map_or(u8::from(*mode != Mode::Read), |digit| digit - b'0');
        let target = self.word()?.ok_or_else(|| self.unexpected())?;
        found.push(Redirection { descriptor, mode: *mode, target });
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::tests::seeded_cases;

    proptest! {
        #![proptest_config(seeded_cases(2000))]

        #[test]
        fn any_text_parses_or_is_refused_with_a_reason(
            text in r#"([ ;&|()<>'"`$\\{}=#\n2aé]|if |then |fi|for |in |do |done){0,24}"#,
        ) {
            if let Err(reason) = parse(&text, 0) {
                prop_assert!(!reason.is_empty());
            }
        }
    }

    #[test]
    fn nesting_is_limited() {
        for opener in ["(", "$(", "{ ", "if "] {
            assert!(parse(&opener.repeat(10_000), 0).unwrap_err().contains("too deeply"));
        }
    }
}
