//! Pure readers of what Android's commands print.

pub(crate) mod activities;
pub(crate) mod dropbox;
pub(crate) mod facts;
pub(crate) mod package;
pub(crate) mod processes;
