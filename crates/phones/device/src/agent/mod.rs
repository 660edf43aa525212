//! The uiautomator2 agent's jar: where it is kept, and how it is fetched.

mod jar;

pub use jar::{FetchError, default_jar_path, fetch};
