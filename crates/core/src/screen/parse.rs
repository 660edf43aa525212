//! Reads the XML that `uiautomator dump`, the uiautomator2 agent and Appium write.
//!
//! Phones wrap the document in noise (MIUI's stack traces before it, `UI hierchary dumped to`
//! after it), and it is parsed at every step, so this reads that one dialect without copying.

use memchr::{memchr, memmem};

use super::{DumpError, Flags, MAX_DUMP_BYTES, MAX_DUMP_DEPTH, MAX_DUMP_NODES, Node};
use crate::Rect;

const ROOT_TAG: &str = "<hierarchy";
/// About the bytes that one node takes in a dump.
const BYTES_PER_NODE: usize = 350;

/// The nodes in document order.
pub(super) fn parse(xml: &str) -> Result<Vec<Node<'_>>, DumpError> {
    if xml.len() > MAX_DUMP_BYTES {
        return Err(DumpError::TooLarge);
    }
    let root = memmem::find(xml.as_bytes(), ROOT_TAG.as_bytes()).ok_or(DumpError::NotADump)?;
    let mut cursor = Cursor { xml, at: root + ROOT_TAG.len() };
    let mut nodes: Vec<Node<'_>> = Vec::with_capacity(xml.len() / BYTES_PER_NODE);
    if cursor.attributes(&mut Node::default())? == Tag::SelfClosing {
        return Ok(nodes);
    }
    let mut open: Vec<usize> = Vec::new();
    loop {
        cursor.skip_past(b'<')?;
        match cursor.peek()? {
            b'/' => {
                let tag = cursor.skip_past(b'>')?;
                let Some(closed) = open.pop() else {
                    return match tag.trim_ascii_end() {
                        "/hierarchy" => Ok(nodes),
                        _ => Err(cursor.malformed("an end tag has no start tag")),
                    };
                };
                nodes[closed].descendants = nodes.len() - closed - 1;
            }
            b'!' | b'?' => cursor.skip_comment()?,
            _ if nodes.len() == MAX_DUMP_NODES => return Err(DumpError::TooManyNodes),
            _ if open.len() == MAX_DUMP_DEPTH => return Err(DumpError::TooDeep),
            _ => {
                let mut node = Node {
                    depth: open.len() as u16,
                    parent: open.last().copied(),
                    is_in_list: open
                        .last()
                        .is_some_and(|&outer| nodes[outer].is_in_list || nodes[outer].is_list()),
                    ..Node::default()
                };
                cursor
                    .skip_while(|byte| !byte.is_ascii_whitespace() && byte != b'/' && byte != b'>');
                if cursor.attributes(&mut node)? == Tag::Open {
                    open.push(nodes.len());
                }
                node.flags.set(Flags::EDITABLE, is_text_field(node.class));
                nodes.push(node);
            }
        }
    }
}

#[derive(PartialEq)]
enum Tag {
    Open,
    SelfClosing,
}

/// Only ever stops next to ASCII delimiters, so slicing `xml` at `at` cannot split a character.
struct Cursor<'x> {
    xml: &'x str,
    at: usize,
}

impl<'x> Cursor<'x> {
    fn rest(&self) -> &'x [u8] {
        &self.xml.as_bytes()[self.at..]
    }

    fn peek(&self) -> Result<u8, DumpError> {
        self.rest().first().copied().ok_or(DumpError::Truncated)
    }

    fn skip_while(&mut self, skips: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| skips(byte)).count();
    }

    /// Returns what came before the delimiter.
    fn skip_past(&mut self, delimiter: u8) -> Result<&'x str, DumpError> {
        let length = memchr(delimiter, self.rest()).ok_or(DumpError::Truncated)?;
        let skipped = &self.xml[self.at..self.at + length];
        self.at += length + 1;
        Ok(skipped)
    }

    fn skip_comment(&mut self) -> Result<(), DumpError> {
        let end: &[u8] = if self.rest().starts_with(b"!--") { b"-->" } else { b">" };
        self.at += memmem::find(self.rest(), end).ok_or(DumpError::Truncated)? + end.len();
        Ok(())
    }

    fn malformed(&self, problem: &'static str) -> DumpError {
        let line = 1 + memchr::memchr_iter(b'\n', &self.xml.as_bytes()[..self.at]).count();
        DumpError::Malformed { line, problem }
    }

    /// Reads up to the end of the tag.
    fn attributes(&mut self, node: &mut Node<'x>) -> Result<Tag, DumpError> {
        loop {
            self.skip_while(|byte| byte.is_ascii_whitespace());
            match self.peek()? {
                b'>' => return self.skip_past(b'>').map(|_| Tag::Open),
                b'/' => return self.skip_past(b'>').map(|_| Tag::SelfClosing),
                _ => {}
            }
            let name = self.skip_past(b'=')?.trim_ascii_end();
            self.skip_while(|byte| byte.is_ascii_whitespace());
            let quote = self.peek()?;
            if quote != b'"' && quote != b'\'' {
                return Err(self.malformed("an attribute's value has no quotes"));
            }
            self.at += 1;
            let value = self.skip_past(quote)?;
            let mut flag = |flag: Flags, when: &str| node.flags.set(flag, value == when);
            match name {
                "clickable" => flag(Flags::CLICKABLE, "true"),
                "long-clickable" => flag(Flags::LONG_CLICKABLE, "true"),
                "checkable" => flag(Flags::CHECKABLE, "true"),
                "scrollable" => flag(Flags::SCROLLABLE, "true"),
                "password" => flag(Flags::PASSWORD, "true"),
                "checked" => flag(Flags::CHECKED, "true"),
                "selected" => flag(Flags::SELECTED, "true"),
                "focused" => flag(Flags::FOCUSED, "true"),
                "enabled" => flag(Flags::DISABLED, "false"),
                "visible-to-user" | "displayed" => flag(Flags::HIDDEN, "false"),
                "class" => node.class = value,
                "package" => node.package = value,
                "resource-id" => node.id = value,
                "text" => node.text = value,
                "content-desc" => node.description = value,
                "display-id" => node.is_on_another_display = value != "0",
                "hint" => node.hint = value,
                "bounds" => {
                    node.bounds = bounds(value)
                        .ok_or_else(|| self.malformed("bounds are not [left,top][right,bottom]"))?;
                }
                // The `=` belongs to a later attribute, perhaps of a later node.
                _ if name.bytes().any(|byte| byte.is_ascii_whitespace() || byte == b'>') => {
                    return Err(self.malformed("an attribute has no value"));
                }
                _ => {}
            }
        }
    }
}

fn bounds(value: &str) -> Option<Rect> {
    let (left, rest) = value.strip_prefix('[')?.split_once(',')?;
    let (top, rest) = rest.split_once(']')?;
    let (right, bottom) = rest.strip_prefix('[')?.strip_suffix(']')?.split_once(',')?;
    Some(Rect::new(
        left.parse().ok()?,
        top.parse().ok()?,
        right.parse().ok()?,
        bottom.parse().ok()?,
    ))
}

/// Custom fields report the framework class that they extend, and Compose, Flutter and WebView
/// report theirs as `EditText`.
fn is_text_field(class: &str) -> bool {
    class.ends_with("EditText") || class.ends_with("AutoCompleteTextView")
}
