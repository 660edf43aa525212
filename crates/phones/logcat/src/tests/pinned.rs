//! Signatures are stored in traces and reports. Changing a value here needs a new `HASH_VERSION`.

use tapswarm_core::HASH_VERSION;

use super::anr::dropbox_entry;
use super::logs::*;
use crate::with_anr_trace;

#[test]
fn signatures_of_version_1() {
    let of = |entry| only_crash(&log(&[entry]));
    let platform_only =
        trace("java.lang.Error: row 12 is gone", &["android.widget.ListView$2.run"]);
    let anr = of(anr_block(4400, INPUT_REASON));
    let blocked = dropbox_entry(4400, "org.pantry.app.Sync.await(Sync.java:9)");
    assert_eq!(HASH_VERSION, 1);
    for (crash, signature) in [
        (java_crash(TRACE), "4e68ed4b973ab237"),
        (java_crash(&platform_only), "0b1916bb3d16b7a7"),
        (of(am_crash(4242)), "a5dfacd69d91071d"),
        (of(tombstone(4300, SEGV, BACKTRACE)), "834a979f4d0b14e2"),
        (of(fatal_signal(4300)), "0060dc6e5ff58e5f"),
        (anr.clone(), "d7a6185c6670ab28"),
        (with_anr_trace(anr, Some(4400), &blocked), "981ed75f97ca08ab"),
    ] {
        assert_eq!(crash.signature.to_string(), signature, "{}", crash.stack);
    }
}
