//! The archive, and what `docs/reference/releases.md` promises of every later release.

mod archive;
mod command_line;
mod files;
mod fleet;
mod frozen;
mod protos;
mod record;
