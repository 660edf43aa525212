//! Why a dump is refused.

// The largest real dump that we know of has 564 kB, 1,313 nodes and fewer than 70 levels.
pub const MAX_DUMP_BYTES: usize = 16 << 20;
pub const MAX_DUMP_NODES: usize = 50_000;
pub const MAX_DUMP_DEPTH: usize = 512;
/// Each widget is checked against each window.
pub const MAX_DUMP_WINDOWS: usize = 256;

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum DumpError {
    #[error("it holds no <hierarchy> element, so it is not a UI dump")]
    NotADump,
    #[error("the dump is cut short: it ends before </hierarchy>")]
    Truncated,
    #[error("the dump is malformed on line {line}: {problem}")]
    Malformed { line: usize, problem: &'static str },
    #[error("the dump is larger than {} MiB", MAX_DUMP_BYTES >> 20)]
    TooLarge,
    #[error("the dump has more than {MAX_DUMP_NODES} nodes")]
    TooManyNodes,
    #[error("the dump has more than {MAX_DUMP_WINDOWS} windows")]
    TooManyWindows,
    #[error("the dump is nested more than {MAX_DUMP_DEPTH} levels deep")]
    TooDeep,
}
