//! The coordinator's gRPC services.

mod access;
mod campaigns;
mod devices;
mod hosts;
mod refusal;
mod server;

pub use access::Tokens;
pub use server::{ServeError, ServerSettings, TlsIdentity, serve};
