//! Reads one word of a script, with its quotes and substitutions.

use super::parser::{Parsed, Parser, ends_word, name_length, parse};
use super::syntax::{Part, Piece, Word};

const NO_CLOSING_QUOTE: &str = "no closing quote";

impl Parser<'_> {
    /// Absent at an operator or at the end.
    pub fn word(&mut self) -> Parsed<Option<Word>> {
        let (mut word, mut is_quoted) = (Word::new(), false);
        while self.rest.starts_with(|letter| is_quoted || !ends_word(letter)) {
            let text = |text: &str| Part { piece: Piece::Text(text.to_owned()), is_quoted: true };
            let part = match self.letter() {
                Some('"') => {
                    is_quoted = !is_quoted;
                    text("")
                }
                Some('\'') if !is_quoted => {
                    let (inside, rest) = self.rest.split_once('\'').ok_or(NO_CLOSING_QUOTE)?;
                    self.rest = rest;
                    text(inside)
                }
                Some('\\') if self.eat("\n") => continue,
                Some('\\') if !is_quoted || self.rest.starts_with(['$', '`', '"', '\\']) => {
                    text(&self.letter().unwrap_or('\\').to_string())
                }
                Some('$') => Part { piece: self.substitution()?, is_quoted },
                Some('`') => Part { piece: self.backquoted()?, is_quoted },
                letter => Part { piece: Piece::Text(letter.into_iter().collect()), is_quoted },
            };
            append(&mut word, part);
        }
        if is_quoted {
            return Err(NO_CLOSING_QUOTE.to_owned());
        }
        Ok(Some(word).filter(|word| !word.is_empty()))
    }

    fn letter(&mut self) -> Option<char> {
        self.rest.chars().next().inspect(|letter| self.rest = &self.rest[letter.len_utf8()..])
    }

    /// After the dollar sign.
    fn substitution(&mut self) -> Parsed<Piece> {
        if self.eat("(") {
            return self.parenthesized().map(Piece::Output);
        }
        let is_braced = self.eat("{");
        let is_special =
            self.rest.starts_with(|c: char| c.is_ascii_digit() || "?$!#@*".contains(c));
        let name = self.take(if is_special { 1 } else { name_length(self.rest) });
        if is_braced && (name.is_empty() || !self.eat("}")) {
            return Err("bad substitution".to_owned());
        }
        Ok(if name.is_empty() {
            Piece::Text("$".to_owned())
        } else {
            Piece::Variable(name.to_owned())
        })
    }

    /// After the opening backquote.
    fn backquoted(&mut self) -> Parsed<Piece> {
        let mut inside = String::new();
        loop {
            match self.letter().ok_or(NO_CLOSING_QUOTE)? {
                '`' => return parse(&inside, self.depth).map(Piece::Output),
                '\\' if self.rest.starts_with(['$', '`', '\\']) => inside.extend(self.letter()),
                letter => inside.push(letter),
            }
        }
    }
}

fn append(word: &mut Word, part: Part) {
    if let Some(Part { piece: Piece::Text(text), is_quoted }) = word.last_mut()
        && let Piece::Text(more) = &part.piece
        && *is_quoted == part.is_quoted
    {
        text.push_str(more);
    } else {
        word.push(part);
    }
}
