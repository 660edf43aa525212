//! Which system calls a confined program may make, enforced by seccomp. Whatever is not listed
//! here fails, so a call that a later kernel adds opens nothing.

use std::collections::BTreeMap;
use std::env::consts::ARCH;

use libc::*;
use seccompiler::SeccompCmpOp::{self, Eq, Ge, Le, MaskedEq};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::ConfineError;

/// These reach only the process itself, its descriptors, or files that Landlock guards.
#[rustfmt::skip]
const HARMLESS: &[c_long] = &[
    // Memory.
    SYS_brk, SYS_madvise, SYS_membarrier, SYS_mincore, SYS_mmap, SYS_mprotect, SYS_mremap,
    SYS_msync, SYS_munmap,
    // Threads, and their own signals. `seccomp` can only restrict further.
    SYS_execve, SYS_exit, SYS_exit_group, SYS_futex, SYS_restart_syscall, SYS_rseq,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait,
    SYS_sched_yield, SYS_seccomp, SYS_set_robust_list, SYS_set_tid_address, SYS_sigaltstack,
    // Facts and time.
    SYS_clock_getres, SYS_clock_gettime, SYS_clock_nanosleep, SYS_getcpu, SYS_getegid, SYS_geteuid,
    SYS_getgid, SYS_getpid, SYS_getppid, SYS_getpriority, SYS_getrandom, SYS_getrusage, SYS_gettid,
    SYS_gettimeofday, SYS_getuid, SYS_nanosleep, SYS_sched_getaffinity, SYS_sched_getparam,
    SYS_sched_getscheduler, SYS_sysinfo, SYS_times, SYS_uname,
    // Paths.
    SYS_chdir, SYS_faccessat, SYS_faccessat2, SYS_fchdir, SYS_getcwd, SYS_linkat, SYS_mkdirat,
    SYS_newfstatat, SYS_readlinkat, SYS_renameat2, SYS_statfs, SYS_statx, SYS_unlinkat,
    // Descriptors.
    SYS_close, SYS_copy_file_range, SYS_dup, SYS_dup3, SYS_epoll_create1, SYS_epoll_ctl,
    SYS_epoll_pwait, SYS_eventfd2, SYS_fdatasync, SYS_fstat, SYS_fstatfs, SYS_fsync, SYS_ftruncate,
    SYS_getdents64, SYS_inotify_init1, SYS_lseek, SYS_pipe2, SYS_ppoll, SYS_pread64, SYS_preadv,
    SYS_pselect6, SYS_pwrite64, SYS_pwritev, SYS_read, SYS_readv, SYS_timerfd_create,
    SYS_timerfd_settime, SYS_write, SYS_writev,
    // Sockets that exist already.
    SYS_bind, SYS_connect, SYS_getpeername, SYS_getsockname, SYS_getsockopt, SYS_recvfrom,
    SYS_recvmsg, SYS_sendmmsg, SYS_sendmsg, SYS_sendto, SYS_setsockopt, SYS_shutdown,
];

/// Landlock does not guard a file's mode, owner or times, and a filter cannot see paths. Apps and
/// SQLite change them on their own files and expect success, so these succeed and do nothing.
const IGNORED: &[c_long] = &[SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat];

/// Fail as "not permitted", where "not implemented" would mislead.
const REFUSED: &[c_long] = &[SYS_inotify_add_watch, SYS_listen, SYS_socket, SYS_symlinkat];

/// Older forms of the calls above, which only this architecture still has.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
mod older {
    use libc::*;

    pub const HARMLESS: &[c_long] = &[
        SYS_access, SYS_arch_prctl, SYS_dup2, SYS_epoll_create, SYS_epoll_wait, SYS_getrlimit,
        SYS_inotify_init, SYS_link, SYS_lstat, SYS_mkdir, SYS_pipe, SYS_poll, SYS_readlink,
        SYS_rename, SYS_renameat, SYS_rmdir, SYS_select, SYS_sendfile, SYS_stat, SYS_time,
        SYS_unlink,
    ];
    pub const IGNORED: &[c_long] = &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes];
    pub const REFUSED: &[c_long] = &[SYS_fork, SYS_symlink, SYS_vfork];
    pub const OPEN: Option<c_long> = Some(SYS_open);
}

#[cfg(not(target_arch = "x86_64"))]
mod older {
    use libc::c_long;

    /// `renameat` and `sendfile` in the kernel's generic table, which `libc` does not name
    /// everywhere.
    pub const HARMLESS: &[c_long] = &[38, 71];
    pub const IGNORED: &[c_long] = &[];
    pub const REFUSED: &[c_long] = &[];
    pub const OPEN: Option<c_long> = None;
}

/// An argument's position, and what its low 32 bits must be.
type Condition = (u8, SeccompCmpOp, u64);
/// A call passes if all conditions of any one rule hold, or if it has no rule.
type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

pub(super) fn restrict(allows_network: bool) -> Result<(), ConfineError> {
    let failed = |cause: &dyn std::error::Error| ConfineError::Seccomp(cause.to_string());
    for filter in filters(allows_network).map_err(|error| failed(&error))? {
        seccompiler::apply_filter(&filter).map_err(|error| failed(&error))?;
    }
    Ok(())
}

/// A call must pass every filter, so the first decides alone what is allowed. Where several refuse
/// a call, the last one's error number counts.
fn filters(allows_network: bool) -> Result<[BpfProgram; 3], BackendError> {
    let allowed = allowed(allows_network)?;
    let known = allowed.keys().chain(REFUSED).chain(older::REFUSED);
    let (known, ignored) = (always(known), always(IGNORED.iter().chain(older::IGNORED)));
    let error = |number: c_int| SeccompAction::Errno(number as u32);
    let compile = |rules, otherwise, on_match| {
        SeccompFilter::new(rules, otherwise, on_match, ARCH.try_into()?)?.try_into()
    };
    Ok([
        compile(allowed, error(EPERM), SeccompAction::Allow)?,
        // On this answer a C library tries an older call. So `clone3`, whose flags a filter cannot
        // see, becomes `clone`.
        compile(known, error(ENOSYS), SeccompAction::Allow)?,
        compile(ignored, SeccompAction::Allow, error(0))?,
    ])
}

fn always<'c>(calls: impl Iterator<Item = &'c c_long>) -> Rules {
    calls.map(|&call| (call, Vec::new())).collect()
}

fn allowed(allows_network: bool) -> Result<Rules, BackendError> {
    let mut rules = always(HARMLESS.iter().chain(older::HARMLESS));
    for (call, conditions) in conditional(allows_network) {
        let condition = |(argument, operator, value): Condition| {
            SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operator, value)
        };
        let conditions = conditions.into_iter().map(condition).collect::<Result<_, _>>()?;
        rules.entry(call).or_default().push(SeccompRule::new(conditions)?);
    }
    Ok(rules)
}

fn conditional(allows_network: bool) -> Vec<(c_long, Vec<Condition>)> {
    const SOCKET_TYPE: c_int = 0xf;
    let is = |argument, value: c_int| (argument, Eq, value as u64);
    let masked =
        |argument, mask: c_int, value: c_int| (argument, MaskedEq(mask as u64), value as u64);
    let own_pid = std::process::id() as c_int;
    let mut rules = vec![
        // Threads, and no processes. A thread with descriptors of its own could hide files in them.
        (SYS_clone, vec![masked(0, CLONE_THREAD | CLONE_FILES, CLONE_THREAD | CLONE_FILES)]),
        (SYS_kill, vec![is(0, own_pid)]),
        (SYS_tgkill, vec![is(0, own_pid)]),
        (SYS_prlimit64, vec![is(0, 0)]),
        // A pair of datagram sockets could be pointed at one of the host's.
        (SYS_socketpair, vec![is(0, AF_UNIX), masked(1, SOCKET_TYPE, SOCK_STREAM)]),
    ];
    // Landlock checks truncation only from its third version on, and never an opening that is for
    // neither reading nor writing.
    for (call, flags) in [(SYS_openat, 2)].into_iter().chain(older::OPEN.map(|call| (call, 1))) {
        rules.push((call, vec![masked(flags, O_ACCMODE | O_TRUNC, O_RDONLY)]));
        rules.extend([O_WRONLY, O_RDWR].map(|mode| (call, vec![masked(flags, O_ACCMODE, mode)])));
    }
    let own_settings = [PR_GET_NAME, PR_SET_NAME, PR_SET_NO_NEW_PRIVS, PR_SET_TIMERSLACK];
    rules.extend(own_settings.map(|option| (SYS_prctl, vec![is(0, option)])));
    // The other commands can have signals sent to any process.
    let commands = [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL];
    let locks = [F_GETLK, F_SETLK, F_SETLKW];
    rules.extend(commands.iter().chain(&locks).map(|&command| (SYS_fcntl, vec![is(1, command)])));
    let requests = [FIONBIO, FIONREAD, TCGETS];
    rules.extend(requests.map(|request| (SYS_ioctl, vec![is(1, request as c_int)])));
    if allows_network {
        for family in [AF_INET, AF_INET6] {
            for (kind, protocol) in [(SOCK_STREAM, IPPROTO_TCP), (SOCK_DGRAM, IPPROTO_UDP)] {
                rules.extend([0, protocol].map(|protocol| {
                    (SYS_socket, vec![is(0, family), masked(1, SOCKET_TYPE, kind), is(2, protocol)])
                }));
            }
        }
        // These list the network's interfaces. Those among them that change one need a capability.
        rules.push((SYS_ioctl, vec![(1, Ge, SIOCGIFNAME), (1, Le, SIOCGIFINDEX)]));
    }
    rules
}
