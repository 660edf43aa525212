//! What is read from a tombstone, and what its signature does and does not depend on.

use tapswarm_core::{Crash, CrashKind};

use super::logs::*;

const ABORT: &str = "signal 6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------";
const LIBC_ABORT: &str = "/apex/com.android.runtime/lib64/bionic/libc.so (abort+164)";
const LIBRARY: &str = "/data/app/org.pantry.app-1/lib/arm64/libscan.so";

fn crash(cause: &str, frames: &[&str]) -> Crash {
    only_crash(&log(&[tombstone(4300, cause, frames)]))
}

fn in_symbol(symbol: &str) -> Crash {
    crash(SEGV, &[&format!("{LIBRARY} ({symbol})")])
}

#[test]
fn a_tombstone_names_the_signal_and_the_apps_first_frame() {
    let crash = crash(&format!("{SEGV}\nCause: null pointer dereference"), BACKTRACE);
    assert_eq!((crash.kind, crash.package.as_str()), (CrashKind::Native, APP));
    assert_eq!(crash.error, "SIGSEGV");
    assert_eq!(crash.message, "null pointer dereference");
    assert_eq!(crash.location.unwrap(), BACKTRACE[1]);
}

#[test]
fn addresses_install_paths_and_system_frames_do_not_matter() {
    let elsewhere = [
        "/system/lib/libc.so (__memcpy_a53+8)",
        "/data/app/org.pantry.app-2/base.apk (offset 0x4000) (scan::Row::copy(int)+8) (BuildId: 9f)",
        "/data/app/org.pantry.app-2/base.apk!libscan.so (offset 0x4000) (Java_org_pantry_Scan_read+2)",
        "/apex/com.android.art/lib64/libart.so (art_quick_generic_jni_trampoline+148)",
    ];
    let other = tombstone(77, &SEGV.replace("0x10", "0x7fd1c2a0"), &elsewhere);
    assert_same_bug(&crash(SEGV, BACKTRACE), &only_crash(&log(&[other])));
}

#[test]
fn compilers_suffixes_do_not_matter() {
    for (one, other) in [
        ("decode+12", "decode.llvm.8812734+0x40"),
        ("decode.cold+4", "decode.constprop.0+4"),
        ("decode(int) (.cfi)+4", "decode(int)+8"),
        ("scan::decode::h0123456789abcdef+4", "scan::decode::hfedcba9876543210+4"),
        ("_ZN4scan6decode17h0123456789abcdefE+4", "_ZN4scan6decode17hfedcba9876543210E+4"),
    ] {
        assert_same_bug(&in_symbol(one), &in_symbol(other));
    }
}

#[test]
fn different_bugs_have_different_signatures() {
    let aborted =
        |message: &str| crash(&format!("{ABORT}\nAbort message: '{message}'"), &[LIBC_ABORT]);
    let thrown_in = |symbol: &str| {
        let runtime = ["abort_message", "std::terminate()", "__cxa_throw", symbol];
        let frames = runtime.map(|name| format!("{LIBRARY} ({name}+4)"));
        crash(ABORT, &frames.each_ref().map(String::as_str))
    };
    let stripped_under = |method: &str| {
        crash(SEGV, &[LIBRARY, &format!("/data/app/x/oat/arm64/base.odex ({APP}.{method}+8)")])
    };
    assert_same_bug(&aborted("bad row 12 at 0x7fd1"), &aborted("bad row 9 at 0x10"));
    assert_all_differ(&[
        in_symbol("decode+4"),
        in_symbol("encode+4"),
        crash("signal 7 (SIGBUS), code 1, fault addr 0x1", &[&format!("{LIBRARY} (decode+4)")]),
        crash(SEGV, &[LIBRARY]),
        crash(SEGV, &[&LIBRARY.replace("libscan", "libprint")]),
        crash(SEGV, &["/system/lib64/libhwui.so (drawPath+4)"]),
        crash(SEGV, &["/system/lib64/libhwui.so (drawText+4)"]),
        stripped_under("Scan.read"),
        stripped_under("Scan.close"),
        aborted("bad row 12"),
        aborted("double free"),
        thrown_in("decode"),
        thrown_in("encode"),
    ]);
}

#[test]
fn a_stack_overflow_is_known_by_its_cycle_wherever_it_ends() {
    let overflow = |turn: [&str; 2]| {
        let frames = turn.map(|name| format!("{LIBRARY} ({name}+4)"));
        crash(SEGV, &frames.each_ref().map(String::as_str).repeat(30))
    };
    assert_same_bug(&overflow(["walk", "visit"]), &overflow(["visit", "walk"]));
    assert_all_differ(&[overflow(["walk", "visit"]), overflow(["walk", "enter"])]);
}

#[test]
fn other_threads_and_dumps_on_request_are_left_out() {
    let mut entry = tombstone(4300, SEGV, BACKTRACE);
    entry.text += &format!(
        "\n\n--- --- --- ---\npid: 4300, tid: 4311, name: idle  >>> {APP} <<<\nbacktrace:\n      \
         #00 pc 00001000  {LIBRARY} (idle+4)"
    );
    assert_eq!(only_crash(&log(&[entry])), crash(SEGV, BACKTRACE));
    let requested = tombstone(4300, "signal 35 (<debuggerd signal>), code -1", BACKTRACE);
    assert_eq!(crashes(&log(&[requested])), []);
}
