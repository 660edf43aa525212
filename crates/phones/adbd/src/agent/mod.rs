//! The uiautomator2 agent: JSON-RPC over HTTP, on a port of the phone.

mod http;
mod methods;
mod rpc;
mod selector;

pub(crate) use http::serve;
pub(crate) use methods::base64_lines;
