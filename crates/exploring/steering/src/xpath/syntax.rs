//! An XPath's parts.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::RuleScreen;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct XPath {
    source: String,
    union: Vec<Path>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Path {
    pub(super) start: Start,
    pub(super) steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Start {
    Document,
    Context,
    /// Such as `(//a)[2]`.
    Group(Vec<Path>, Vec<Test>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
    /// The gap in `//`.
    Descend,
    Parent,
    /// Children of this class, or of any, that pass the tests.
    Child(Option<String>, Vec<Test>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Test {
    Any(Vec<Test>),
    All(Vec<Test>),
    Not(Box<Test>),
    Position(usize),
    Last,
    Exists(Path),
    Equals(Value, Value),
    Contains(Value, Value),
    StartsWith(Value, Value),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Attribute(&'static str),
    Literal(String),
}

impl XPath {
    pub fn as_str(&self) -> &str {
        &self.source
    }

    pub(crate) fn select(&self, scene: &RuleScreen<'_>) -> Vec<usize> {
        super::evaluate::select(&self.union, scene)
    }
}

impl FromStr for XPath {
    type Err = String;

    fn from_str(source: &str) -> Result<Self, String> {
        Ok(Self { union: super::parse::parse(source)?, source: source.to_owned() })
    }
}

impl TryFrom<String> for XPath {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        source.parse()
    }
}

impl From<XPath> for String {
    fn from(xpath: XPath) -> Self {
        xpath.source
    }
}
