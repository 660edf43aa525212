//! Reads an XPath. Whatever it does not support is an error, so no rule is silently void.

use super::evaluate::ATTRIBUTES;
use super::syntax::{Path, Start, Step, Test, Value};

const MAX_BYTES: usize = 4096;
const MAX_NESTING: usize = 16;

type Parsed<T> = Result<T, String>;

struct Parser<'t> {
    rest: &'t str,
    depth: usize,
}

pub(super) fn parse(source: &str) -> Parsed<Vec<Path>> {
    if source.len() > MAX_BYTES {
        return Err(format!("an XPath can have at most {MAX_BYTES} bytes"));
    }
    let mut parser = Parser { rest: source, depth: 0 };
    let union = parser.union()?;
    if parser.rest.trim().is_empty() { Ok(union) } else { parser.fail("its end") }
}

impl<'t> Parser<'t> {
    fn fail<T>(&self, expected: &str) -> Parsed<T> {
        Err(match self.rest.trim() {
            "" => format!("the XPath ends where {expected} should follow"),
            rest => {
                let start: String = rest.chars().take(24).collect();
                format!("the XPath has {start:?} where {expected} should be")
            }
        })
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, sign: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { self.fail(&format!("`{sign}`")) }
    }

    fn word(&self) -> &'t str {
        let is_part = |c: char| c.is_alphanumeric() || "._-$".contains(c);
        self.rest.trim_start().split(|c| !is_part(c)).next().unwrap_or_default()
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word && self.eat(word)
    }

    fn eat_call(&mut self, function: &str) -> bool {
        let before = self.rest;
        let is_call = self.eat_word(function) && self.eat("(");
        if !is_call {
            self.rest = before;
        }
        is_call
    }

    fn nested<T>(&mut self, read: fn(&mut Self) -> Parsed<T>, end: &str) -> Parsed<T> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(format!("an XPath can nest at most {MAX_NESTING} deep"));
        }
        let inner = read(self)?;
        self.depth -= 1;
        self.expect(end).map(|()| inner)
    }

    fn list<T>(
        &mut self,
        item: fn(&mut Self) -> Parsed<T>,
        goes_on: fn(&mut Self) -> bool,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while goes_on(self) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn union(&mut self) -> Parsed<Vec<Path>> {
        self.list(Self::path, |parser| parser.eat("|"))
    }

    fn path(&mut self) -> Parsed<Path> {
        let mut steps = Vec::new();
        let start = if self.eat("(") {
            Start::Group(self.nested(Self::union, ")")?, self.predicates()?)
        } else if self.rest.trim_start().starts_with('/') {
            Start::Document
        } else {
            steps.extend(self.step()?);
            Start::Context
        };
        loop {
            if self.eat("//") {
                steps.push(Step::Descend);
            } else if !self.eat("/") {
                return Ok(Path { start, steps });
            }
            steps.extend(self.step()?);
        }
    }

    /// Nothing for `.`.
    fn step(&mut self) -> Parsed<Option<Step>> {
        if self.eat("..") {
            return Ok(Some(Step::Parent));
        } else if self.eat(".") {
            return Ok(None);
        }
        let name = self.word();
        let is_class = name.starts_with(char::is_alphabetic)
            && !self.rest.trim_start()[name.len()..].starts_with(['(', ':']);
        let class = match name {
            _ if self.eat("*") => None,
            _ if is_class && self.eat(name) => Some(name.to_owned()),
            _ => return self.fail("a class, `*` or `..`"),
        };
        Ok(Some(Step::Child(class, self.predicates()?)))
    }

    fn predicates(&mut self) -> Parsed<Vec<Test>> {
        let mut tests = Vec::new();
        while self.eat("[") {
            tests.push(self.nested(Self::any, "]")?);
        }
        Ok(tests)
    }

    fn any(&mut self) -> Parsed<Test> {
        let all =
            |it: &mut Self| it.list(Self::test, |parser| parser.eat_word("and")).map(Test::All);
        self.list(all, |parser| parser.eat_word("or")).map(Test::Any)
    }

    fn test(&mut self) -> Parsed<Test> {
        let pair = |parser: &mut Self| {
            Ok((parser.value()?, parser.expect(",").and_then(|()| parser.value())?))
        };
        if self.eat("(") {
            self.nested(Self::any, ")")
        } else if self.eat_call("not") {
            Ok(Test::Not(Box::new(self.nested(Self::any, ")")?)))
        } else if self.eat_call("contains") {
            self.nested(pair, ")").map(|(whole, part)| Test::Contains(whole, part))
        } else if self.eat_call("starts-with") {
            self.nested(pair, ")").map(|(whole, part)| Test::StartsWith(whole, part))
        } else if self.eat_call("last") {
            self.expect(")").map(|()| Test::Last)
        } else if let Ok(position) = self.word().parse() {
            self.eat(self.word());
            Ok(Test::Position(position))
        } else if ["@", "'", "\"", "name("].iter().any(|it| self.rest.trim_start().starts_with(it))
        {
            self.comparison()
        } else {
            self.path().map(Test::Exists)
        }
    }

    fn comparison(&mut self) -> Parsed<Test> {
        let left = self.value()?;
        let is_negated = self.eat("!");
        self.expect("=")?;
        let equals = Test::Equals(left, self.value()?);
        Ok(if is_negated { Test::Not(Box::new(equals)) } else { equals })
    }

    fn value(&mut self) -> Parsed<Value> {
        if self.eat("@") {
            return match ATTRIBUTES.into_iter().find(|name| self.eat_word(name)) {
                Some(name) => Ok(Value::Attribute(name)),
                None => self.fail(&format!("one of {}", ATTRIBUTES.join(", "))),
            };
        } else if self.eat_call("name") {
            return self.expect(")").map(|()| Value::Attribute("class"));
        }
        let number = self.word();
        if number.parse::<u32>().is_ok() && self.eat(number) {
            return Ok(Value::Literal(number.to_owned()));
        }
        let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) else {
            return self.fail("an @attribute or a text in straight quotes");
        };
        let (text, rest) = self.rest.split_once(quote).ok_or("the XPath lacks a closing quote")?;
        self.rest = rest;
        Ok(Value::Literal(text.to_owned()))
    }
}
