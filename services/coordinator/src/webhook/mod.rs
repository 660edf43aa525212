//! Tells the operator's webhook of each finished campaign. docs/testing/history.md gives the format.

mod notice;
mod sender;

pub use sender::{Webhook, WebhookError};
