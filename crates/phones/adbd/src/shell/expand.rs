//! Turns a word into arguments: substitution, field splitting, then file name patterns.

use regex_lite::{Regex, escape};

use super::syntax::{Part, Piece, Word};
use super::{Exit, MAX_TEXT_BYTES, Shell, Sink, pipe};

#[derive(Default)]
struct Field {
    text: String,
    /// Holds an unquoted `*` or `?`.
    is_pattern: bool,
}

impl Shell {
    /// As an assignment or a redirection takes it: in one piece.
    pub(super) async fn expand_whole(&mut self, word: &Word) -> Result<String, Exit> {
        let mut text = String::new();
        for part in word {
            text += &self.substitute(&part.piece, text.len()).await?;
        }
        Ok(text)
    }

    pub(super) async fn expand(&mut self, words: &[Word]) -> Result<Vec<String>, Exit> {
        let (mut fields, mut length) = (Vec::new(), 0);
        for word in words {
            let mut open: Option<Field> = None;
            for Part { piece, is_quoted } in word {
                let text = self.substitute(piece, length).await?;
                length += text.len();
                if *is_quoted {
                    open.get_or_insert_default().text += &text;
                    continue;
                }
                for (index, run) in text.split([' ', '\t', '\n']).enumerate() {
                    fields.extend(open.take_if(|_| index > 0));
                    if !run.is_empty() {
                        let field = open.get_or_insert_default();
                        field.text += run;
                        field.is_pattern |= run.contains(['*', '?']);
                    }
                }
            }
            fields.extend(open);
        }
        let matches = |field: Field| {
            let files = field.is_pattern.then(|| self.matching_files(&field.text)).flatten();
            files.unwrap_or_else(|| vec![field.text])
        };
        Ok(fields.into_iter().flat_map(matches).collect())
    }

    async fn substitute(&mut self, piece: &Piece, length_so_far: usize) -> Result<String, Exit> {
        let text = match piece {
            Piece::Text(text) => text.clone(),
            Piece::Variable(name) if name == "?" => self.status.to_string(),
            Piece::Variable(name) => self.variables.get(name).cloned().unwrap_or_default(),
            Piece::Output(script) => {
                let (sender, output) = pipe();
                let mut child = self.clone();
                child.stdout = Sink::to(sender);
                let reading = async move { output.read(MAX_TEXT_BYTES + 1).await };
                let (status, bytes) = tokio::join!(child.subshell(script), reading);
                self.substituted_status = status;
                String::from_utf8_lossy(&bytes).trim_end_matches('\n').to_owned()
            }
        };
        if length_so_far + text.len() > MAX_TEXT_BYTES {
            self.complain("Argument list too long").await?;
            return Err(Exit(126));
        }
        Ok(text)
    }

    /// Patterns work in a path's last part alone.
    fn matching_files(&self, pattern: &str) -> Option<Vec<String>> {
        let (folder, name) = pattern.split_at(pattern.rfind('/').map_or(0, |slash| slash + 1));
        let name = escape(name).replace(r"\*", ".*").replace(r"\?", ".");
        let name = Regex::new(&format!("^{name}$")).ok()?;
        let entries = self.phone.lock().files.list(folder).ok()?;
        let paths: Vec<_> = (entries.into_iter())
            .filter(|(entry, _)| name.is_match(entry))
            .map(|(entry, _)| format!("{folder}{entry}"))
            .collect();
        Some(paths).filter(|paths| !paths.is_empty())
    }
}
