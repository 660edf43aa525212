//! Which files a confined program may open, enforced by Landlock.

use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetError, Scope, make_bitflags, path_beneath_rules,
};
use walkdir::WalkDir;

use super::{ConfineError, Sandbox};

/// The first that lets a file move between two folders, as apps expect.
const OLDEST_ABI: ABI = ABI::V2;
/// What it adds to the oldest is also stopped by the seccomp filter.
const NEWEST_ABI: ABI = ABI::V6;

const LIBRARIES: [&str; 5] = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"];
/// The rest of /proc/self stays shut, since `net` in it lists the host's connections.
pub(super) const OWN_STATISTICS: [&str; 3] =
    ["/proc/self/stat", "/proc/self/statm", "/proc/self/status"];
/// A JVM sizes itself by these.
const MACHINE_FACTS: [&str; 8] = [
    "/dev/random",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/self/maps",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/sys/kernel/mm/transparent_hugepage",
];
const NAME_RESOLUTION: [&str; 6] = [
    "/etc/gai.conf",
    "/etc/host.conf",
    "/etc/hosts",
    "/etc/nsswitch.conf",
    "/etc/resolv.conf",
    "/proc/self/net/if_inet6",
];

const READ: BitFlags<AccessFs> = make_bitflags!(AccessFs::{ReadFile | ReadDir});
/// No symbolic links, pipes or devices: tapswarm reads and removes what the program leaves.
const WRITE: BitFlags<AccessFs> = make_bitflags!(AccessFs::{
    ReadFile | ReadDir | WriteFile | Truncate | MakeReg | MakeDir | RemoveFile | RemoveDir | Refer
});

pub(super) fn restrict(sandbox: &Sandbox, program: &Path) -> Result<(), ConfineError> {
    // A rule for a path that does not exist is left out silently, which suits only the fixed lists.
    for path in sandbox.readable.iter().chain(&sandbox.writable) {
        path.metadata().map_err(ConfineError::step(format!("find {}", path.display())))?;
    }
    apply(sandbox, program).map_err(|error| ConfineError::Landlock(error.to_string()))
}

fn apply(sandbox: &Sandbox, program: &Path) -> Result<(), RulesetError> {
    let resolution = NAME_RESOLUTION.iter().filter(|_| sandbox.allows_network);
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(OLDEST_ABI))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(NEWEST_ABI))?
        .scope(Scope::from_all(NEWEST_ABI))?
        .create()?
        // The dynamic loader, which the kernel executes too, lies among the libraries.
        .add_rules(path_beneath_rules(LIBRARIES, READ | AccessFs::Execute))?
        .add_rules(path_beneath_rules([program], READ | AccessFs::Execute))?
        .add_rules(path_beneath_rules(jdk_of(program), READ))?
        .add_rules(path_beneath_rules(OWN_STATISTICS.iter().chain(&MACHINE_FACTS), READ))?
        .add_rules(path_beneath_rules(resolution, READ))?
        .add_rules(path_beneath_rules(&sandbox.readable, READ))?
        .add_rules(path_beneath_rules(&sandbox.writable, WRITE))?
        .add_rules(path_beneath_rules(["/dev/null"], WRITE))?
        .set_compatibility(CompatLevel::HardRequirement)
        .restrict_self()
        .map(drop)
}

/// Distributions move a JDK's settings and CA certificates to /etc and leave links to them. Conda
/// keeps the libraries that its JDK needs in the folder above.
fn jdk_of(program: &Path) -> Vec<PathBuf> {
    let Some(home) = program.ancestors().nth(2).filter(|_| program.ends_with("bin/java")) else {
        return Vec::new();
    };
    let entries = WalkDir::new(home).into_iter().flatten();
    let links = entries.filter(|entry| entry.path_is_symlink() && entry.path().is_file());
    let conda_libraries = home.parent().filter(|_| home.ends_with("lib/jvm"));
    let folders = [home].into_iter().chain(conda_libraries).map(Path::to_owned);
    links.map(walkdir::DirEntry::into_path).chain(folders).collect()
}
