//! What an error at a seam says, whichever implementation raised it.

use std::error::Error;
use std::sync::Arc;

use derive_more::{Deref, Display};

/// A whole explanation for a person, and the error behind it, if there is one.
#[derive(Clone, Debug, Deref, Display)]
#[display("{message}")]
pub struct Cause {
    #[deref]
    message: String,
    source: Option<Arc<dyn Error + Send + Sync>>,
}

impl Cause {
    pub fn new(message: impl Into<String>, source: impl Error + Send + Sync + 'static) -> Self {
        Self { message: message.into(), source: Some(Arc::new(source)) }
    }

    /// For an error that explains itself.
    pub fn of(source: impl Error + Send + Sync + 'static) -> Self {
        Self::new(explain(&source), source)
    }
}

/// The error and its causes in one line. A cause that the line already quotes is not said again.
pub fn explain(error: &dyn Error) -> String {
    let mut line = error.to_string();
    for cause in std::iter::successors(error.source(), |&cause| cause.source()) {
        let words = cause.to_string();
        if !line.contains(&words) {
            line = format!("{line}: {words}");
        }
    }
    line
}

impl Error for Cause {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl<T: Into<String>> From<T> for Cause {
    fn from(message: T) -> Self {
        Self { message: message.into(), source: None }
    }
}

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        self.message == other.message
    }
}

impl Eq for Cause {}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    #[test]
    fn the_first_error_can_be_found_and_is_told_once() {
        let denied = io::Error::from(io::ErrorKind::PermissionDenied);
        let cause = Cause::of(Cause::new("cannot read app.apk", denied));
        assert_eq!(explain(&cause), "cannot read app.apk: permission denied");
        let chain = std::iter::successors(cause.source(), |&cause| cause.source());
        let first = chain.last().and_then(|error| error.downcast_ref::<io::Error>());
        assert_eq!(first.map(io::Error::kind), Some(io::ErrorKind::PermissionDenied));
    }
}
