//! What a confined program may reach.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The whole environment of a JVM. File names are UTF-8 on Android, and glibc would otherwise keep
/// an arena of freed memory for nearly every thread.
pub(crate) const ENVIRONMENT: [(&str, &str); 2] =
    [("LC_ALL", "C.UTF-8"), ("MALLOC_ARENA_MAX", "2")];

#[derive(Debug, thiserror::Error)]
pub enum ConfineError {
    #[error("confinement needs Linux")]
    NotLinux,
    #[error(
        "Landlock is missing or too old ({0}); it needs Linux 5.19 or later with `landlock` among \
         the kernel's security modules, and a container's seccomp profile must allow it"
    )]
    Landlock(String),
    #[error("the kernel does not accept a seccomp filter: {0}")]
    Seccomp(String),
    #[error("cannot {step}: {cause}")]
    Step { step: String, cause: io::Error },
}

impl ConfineError {
    pub(super) fn step<E>(step: impl Into<String>) -> impl FnOnce(E) -> Self
    where
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
    {
        move |cause| Self::Step { step: step.into(), cause: io::Error::other(cause) }
    }
}

/// System libraries can always be read, and so can the JDK that the program belongs to.
#[derive(Clone, Debug, Default)]
pub struct Sandbox {
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    pub allows_network: bool,
    /// The kernel refuses an allocation beyond this.
    pub max_memory_bytes: Option<u64>,
    /// The kernel refuses to let one file grow beyond this.
    pub max_file_bytes: Option<u64>,
}

impl Sandbox {
    /// Confines this process for good and replaces it with `program`, so it returns only on a
    /// failure. The process must have one thread.
    pub fn exec(&self, program: &Path, arguments: &[OsString]) -> ConfineError {
        #[cfg(target_os = "linux")]
        let Err(error) = super::linux::exec(self, program, arguments);
        #[cfg(not(target_os = "linux"))]
        let (error, _) = (ConfineError::NotLinux, (program, arguments));
        error
    }

    /// A command in which the binary `tapswarm` calls [`Self::exec`] on `program`.
    pub(crate) fn command(&self, tapswarm: &Path, program: &Path) -> Command {
        let mut command = Command::new(tapswarm);
        command.args(["jvm", "confine"]);
        for (flag, paths) in [("--read", &self.readable), ("--write", &self.writable)] {
            for path in paths {
                command.arg(flag).arg(path);
            }
        }
        command.args(self.allows_network.then_some("--network"));
        command.args(self.max_memory_bytes.map(|bytes| format!("--max-memory-bytes={bytes}")));
        command.args(self.max_file_bytes.map(|bytes| format!("--max-file-bytes={bytes}")));
        command.arg("--").arg(program);
        command
    }
}
