//! Makes a detector's finding.

use tapswarm_core::{Crash, CrashKind, Hasher, Signature};

/// `identity` tells it from others of its kind. The app's package is filled in later.
pub(super) fn finding(
    kind: CrashKind,
    error: &str,
    identity: &str,
    location: String,
    message: String,
) -> Crash {
    let signature = Signature(Hasher::new("finding").text(kind.into_str()).text(identity).finish());
    let (error, stack) = (error.to_owned(), format!("{error}: {message}"));
    Crash {
        kind,
        package: String::new(),
        error,
        message,
        signature,
        former_signature: None,
        location: Some(location),
        stack,
    }
}
