//! Two ways to read and touch a screen, and the choice between them.

mod agent;
mod focus;
mod rpc;
mod seam;
mod shell;
mod supervisor;
mod typing;

pub(crate) use seam::Input;
pub(crate) use supervisor::Supervisor;
