//! The shape of a script.

pub(super) type CommandList = Vec<Job>;

/// Pipelines joined by `&&` and `||`.
#[derive(Clone, Debug)]
pub(super) struct Job {
    pub pipelines: Vec<Pipeline>,
    pub is_background: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Pipeline {
    /// Whether what came before must have succeeded (`&&`) or failed (`||`).
    pub after_success: Option<bool>,
    pub is_negated: bool,
    pub commands: Vec<Command>,
}

#[derive(Clone, Debug)]
pub(super) struct Command {
    pub body: Body,
    pub redirections: Vec<Redirection>,
}

#[derive(Clone, Debug)]
pub(super) enum Body {
    Simple { assignments: Vec<(String, Word)>, words: Vec<Word> },
    Group(CommandList),
    Subshell(CommandList),
    If { branches: Vec<(CommandList, CommandList)>, otherwise: CommandList },
    Loop { while_success: bool, condition: CommandList, body: CommandList },
    For { name: String, words: Vec<Word>, body: CommandList },
}

#[derive(Clone, Debug)]
pub(super) struct Redirection {
    pub descriptor: u8,
    pub mode: Mode,
    pub target: Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Read,
    Write,
    Append,
    /// `>&`
    Duplicate,
}

pub(super) type Word = Vec<Part>;

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub piece: Piece,
    pub is_quoted: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Piece {
    Text(String),
    Variable(String),
    Output(CommandList),
}
