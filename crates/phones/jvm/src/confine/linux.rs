//! The steps by which a process gives up its reach, in an order in which each is still allowed.

use std::convert::Infallible;
use std::ffi::OsString;
use std::fs::{self, File};
use std::os::fd::RawFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::{io, mem};

use caps::CapSet;
use rlimit::Resource;

use super::sandbox::ENVIRONMENT;
use super::{ConfineError, Sandbox, files, syscalls};

const MAX_OPEN_FILES: u64 = 4096;
const FIRST_UNWANTED_DESCRIPTOR: RawFd = 3;

pub(super) fn exec(
    sandbox: &Sandbox,
    program: &Path,
    arguments: &[OsString],
) -> Result<Infallible, ConfineError> {
    let program = program
        .canonicalize()
        .map_err(ConfineError::step(format!("find {}", program.display())))?;
    close_descriptors().map_err(ConfineError::step("close inherited descriptors"))?;
    pin_own_statistics().map_err(ConfineError::step("read /proc/self"))?;
    set_limits(sandbox).map_err(ConfineError::step("set resource limits"))?;
    files::restrict(sandbox, &program)?;
    // Landlock has set `no_new_privs`, so not even root gets these back by starting a program.
    for set in [CapSet::Effective, CapSet::Permitted, CapSet::Inheritable] {
        caps::clear(None, set).map_err(ConfineError::step("drop capabilities"))?;
    }
    syscalls::restrict(sandbox.allows_network)?;
    let cause = Command::new(&program).args(arguments).env_clear().envs(ENVIRONMENT).exec();
    Err(ConfineError::Step { step: format!("start {}", program.display()), cause })
}

/// Whatever started tapswarm may have left it files or sockets that outlive `exec`.
fn close_descriptors() -> io::Result<()> {
    let mut open: Vec<RawFd> = Vec::new();
    for entry in fs::read_dir("/proc/self/fd")? {
        open.extend(entry?.file_name().to_str().and_then(|name| name.parse::<RawFd>().ok()));
    }
    for descriptor in open.into_iter().filter(|&number| number >= FIRST_UNWANTED_DESCRIPTOR) {
        // One of them was the listing's own, and is closed already.
        let _ = nix::unistd::close(descriptor);
    }
    Ok(())
}

/// A Landlock rule names an inode, and /proc makes a new one for a file that has left the kernel's
/// cache. A descriptor keeps it there, and a duplicate outlives `exec`.
fn pin_own_statistics() -> io::Result<()> {
    for path in files::OWN_STATISTICS {
        mem::forget(nix::unistd::dup(File::open(path)?)?);
    }
    Ok(())
}

fn set_limits(sandbox: &Sandbox) -> io::Result<()> {
    for (resource, limit) in [
        (Resource::CORE, Some(0)),
        (Resource::NOFILE, Some(MAX_OPEN_FILES)),
        (Resource::DATA, sandbox.max_memory_bytes),
        (Resource::FSIZE, sandbox.max_file_bytes),
    ] {
        if let Some(limit) = limit {
            let limit = limit.min(resource.get_hard()?);
            resource.set(limit, limit)?;
        }
    }
    Ok(())
}
