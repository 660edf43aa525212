//! What is read from an uncaught exception, and what its signature does and does not depend on.

use tapswarm_core::{Crash, CrashKind};

use super::logs::*;

const ILLEGAL_STATE: &str = "java.lang.IllegalStateException: no shelf";
const FIND: &str = "org.pantry.app.Shelves.find";
const OPEN: &str = "org.pantry.app.Shelf.open";

fn thrown(exception: &str, frames: &[&str]) -> Crash {
    java_crash(&trace(exception, frames))
}

#[test]
fn the_error_is_the_outermost_and_the_location_is_the_root_causes() {
    let crash = only_crash(&log(&[fatal("org.pantry.app:sync", 4242, TRACE)]));
    assert_eq!((crash.kind, crash.package.as_str()), (CrashKind::Java, APP));
    assert_eq!(crash.error, "java.lang.RuntimeException");
    assert_eq!(crash.message, "Unable to start activity: shelf 12 is gone");
    assert_eq!(crash.location.unwrap(), "org.pantry.app.Shelves.find(Shelves.java:41)");
    assert_eq!(crash.stack, fatal("org.pantry.app:sync", 4242, TRACE).text);
}

#[test]
fn handled_exceptions_and_quoted_reports_are_not_crashes() {
    let report = fatal(APP, 4242, TRACE).text;
    let entries = [
        Entry::new(4242, "System.err", TRACE),
        Entry::new(4242, "Uploader", report),
        Entry::new(4242, "Uploader", anr_block(4242, INPUT_REASON).text),
        Entry::new(4242, "Uploader", fatal_signal(4242).text),
        system("WindowManager", "ANR in Window{5e1f u0 org.pantry.app/.Shelf}. Reason: slow"),
    ];
    assert_eq!(crashes(&log(&entries)), []);
}

#[test]
fn lines_messages_wrappers_and_platform_frames_do_not_matter() {
    for (old, new) in [
        ("Shelves.java:41", "Shelves.java:58"),
        ("Shelves.java:41", "Unknown Source:3"),
        ("shelf 12", "shelf 7c9e6679-7425-40de-944b-e07fc1f90ae7"),
        ("is gone", "is gone\nand this message has\n\nseveral lines"),
        ("java.lang.RuntimeException", "java.lang.reflect.InvocationTargetException"),
        ("android.app.Activity.performCreate", "androidx.activity.ComponentActivity.create"),
    ] {
        assert_same_bug(&java_crash(TRACE), &java_crash(&TRACE.replace(old, new)));
    }
}

#[test]
fn generated_names_do_not_matter() {
    for (one, other) in [
        ("Shelf$1.onClick", "Shelf$14.onClick"),
        ("Shelf$1$2.run", "Shelf$3$1.run"),
        ("Shelf$1Sorter.compare", "Shelf$2Sorter.compare"),
        ("Shelf.lambda$onCreate$0", "Shelf.lambda$onCreate$5"),
        ("Shelf.lambda$onCreate$0$Shelf", "Shelf.lambda$onCreate$2$org-pantry-app-Shelf"),
        ("Shelf.onCreate$lambda-3", "Shelf.onCreate$lambda$7"),
        ("Shelf.onCreate$lambda-3$lambda-2", "Shelf.onCreate$lambda$7$lambda$6"),
        ("Singletons$ShelfKt$lambda-1$1.invoke", "Singletons$ShelfKt$lambda-4$1.invoke"),
        ("Singletons$ShelfKt$lambda$-81734$1.invoke", "Singletons$ShelfKt$lambda$5521$1.invoke"),
        ("Singletons$ShelfKt.lambda_1$lambda$0", "Singletons$ShelfKt.lambda__81734$lambda$2"),
        ("Shelf$load$1.invokeSuspend", "Shelf$load$2$1.invokeSuspend"),
        ("Shelf$bind$$inlined$observe$1.onChanged", "Shelf$bind$$inlined$observe$4.onChanged"),
    ] {
        let crash = |name| thrown(ILLEGAL_STATE, &[&format!("{APP}.{name}"), OPEN]);
        assert_same_bug(&crash(one), &crash(other));
    }
}

#[test]
fn frames_that_only_forward_a_call_do_not_matter() {
    for bridge in [
        "org.pantry.app.Shelf$$ExternalSyntheticLambda4.onClick",
        "org.pantry.app.Shelf$$InternalSyntheticLambda$1$9f3ac1$0.onClick",
        "org.pantry.app.Shelf$$ExternalSyntheticOutline0.m",
        "org.pantry.app.-$$Lambda$Shelf$Xk3_fP9qLw.onClick",
        "org.pantry.app.Shelf$$Lambda$12.onClick",
        "org.pantry.app.Shelf.$r8$lambda$Qm0vR-8hT",
        "org.pantry.app.Shelf.-$$Nest$mopen",
        "org.pantry.app.Shelf.access$200",
        "$Proxy7.open",
    ] {
        let bridged = thrown(ILLEGAL_STATE, &[FIND, bridge, OPEN]);
        assert_same_bug(&bridged, &thrown(ILLEGAL_STATE, &[FIND, OPEN]));
    }
}

#[test]
fn different_bugs_have_different_signatures() {
    let null = |member: &str| {
        let message = format!("Attempt to invoke virtual method 'int {member}()' on a null object");
        thrown(&format!("java.lang.NullPointerException: {message}"), &[FIND])
    };
    let unset = |name: &str| {
        let class = "kotlin.UninitializedPropertyAccessException";
        thrown(&format!("{class}: lateinit property {name} has not been initialized"), &[FIND])
    };
    let library = |caller| thrown(ILLEGAL_STATE, &["io.db.A.a", "io.db.B.b", "io.db.C.c", caller]);
    assert_all_differ(&[
        thrown(ILLEGAL_STATE, &[FIND]),
        only_crash(&log(&[fatal("org.pantry.beta", 4242, &trace(ILLEGAL_STATE, &[FIND]))])),
        thrown("java.lang.ArithmeticException: no shelf", &[FIND]),
        thrown(ILLEGAL_STATE, &["org.pantry.app.Shelves.remove"]),
        thrown(ILLEGAL_STATE, &["org.pantry.app.Jars.find"]),
        thrown(ILLEGAL_STATE, &["org.pantry.app.Shelves$Cache.find"]),
        thrown(ILLEGAL_STATE, &["org.pantry.app.Shelf.lambda$onCreate$0"]),
        thrown(ILLEGAL_STATE, &["org.pantry.app.Shelf.lambda$onResume$0"]),
        thrown(ILLEGAL_STATE, &[FIND, OPEN]),
        thrown(ILLEGAL_STATE, &[FIND, "org.pantry.app.Search.run"]),
        null("java.lang.String.length"),
        null("java.util.List.size"),
        unset("shelf"),
        unset("jars"),
        library(FIND),
        library(OPEN),
    ]);
}

#[test]
fn distant_callers_do_not_split_a_bug() {
    let crash = |caller| thrown(ILLEGAL_STATE, &[FIND, OPEN, "org.pantry.app.Tabs.show", caller]);
    assert_same_bug(&crash("org.pantry.app.Home.tap"), &crash("org.pantry.app.Links.follow"));
}

#[test]
fn without_app_frames_the_messages_words_and_the_throwing_class_count() {
    let crash = |message: &str, frame| {
        let exception = format!("java.lang.IllegalArgumentException: {message}");
        thrown(&exception, &["java.util.Objects.check", frame])
    };
    let remove = "android.view.WindowManagerGlobal.removeView";
    for (one, other) in [
        ("View=DecorView@5e1fa02[Shelf] not attached", "View=DecorView@cafe[Jar] not attached"),
        ("no row 12 in \"jam\" at 0x7fd1", "no row 9000 in \"tea\" at 0xdeadbeef"),
        ("Jar{41c2 #1} (7c9e6679-7425) is gone", "Jar{ab #22} (abcdefab-cdef) is gone"),
        ("cannot open /data/a/jam.db", "cannot open content://jars/tea"),
    ] {
        assert_same_bug(&crash(one, remove), &crash(other, remove));
    }
    assert_same_bug(&crash("gone", remove), &crash("gone", "android.view.WindowManagerGlobal$1.x"));
    let missing = |class: &str| {
        let message = format!("Didn't find class \"{class}\" on path: DexPathList[[zip file]]");
        thrown(&format!("java.lang.ClassNotFoundException: {message}"), &[])
    };
    assert_all_differ(&[
        crash("not attached", remove),
        crash("already attached", remove),
        crash("not attached", "androidx.recyclerview.widget.RecyclerView.detach"),
        crash("", remove),
        crash("", "android.view.WindowManagerGlobal.addView"),
        missing("org.pantry.app.Shelf"),
        missing("org.pantry.app.Jar"),
    ]);
}

#[test]
fn a_stack_overflow_is_known_by_its_cycle_wherever_it_ends() {
    let overflow = |top: &str, turn: [&str; 3]| {
        let frames: Vec<_> = [top].into_iter().chain(turn.repeat(20)).collect();
        thrown("java.lang.StackOverflowError: stack size 8MB", &frames)
    };
    let walk = "org.pantry.app.Tree.walk";
    let crash = overflow("java.util.HashMap.get", [FIND, OPEN, walk]);
    assert_same_bug(&crash, &overflow("org.pantry.app.Log.write", [walk, FIND, OPEN]));
    assert_all_differ(&[crash, overflow("java.util.HashMap.get", [FIND, OPEN, OPEN])]);
}

#[test]
fn a_javascript_error_is_known_by_its_script_stack() {
    let script = |function: &str, column: u32| {
        let exception = format!(
            "com.facebook.react.common.JavascriptException: TypeError: jar is undefined, stack:\n\
             {function}@1:{column}\nanonymous@1:77\nt@1:{column}\n"
        );
        thrown(&exception, &["com.facebook.react.modules.core.ExceptionsManagerModule.report"])
    };
    assert_same_bug(&script("openJar", 120), &script("openJar", 4711));
    assert_all_differ(&[script("openJar", 120), script("closeJar", 120)]);
}

#[test]
fn suppressed_exceptions_do_not_matter() {
    let plain = trace(ILLEGAL_STATE, &[FIND]);
    let suppressed = "\tSuppressed: java.io.IOException\n\t\tat org.pantry.app.Db.close(Db.java:3)\n\
                      \tCaused by: java.io.EOFException\n\t\tat org.pantry.app.Db.sync(Db.java:9)";
    assert_same_bug(&java_crash(&plain), &java_crash(&format!("{plain}\n{suppressed}")));
}

#[test]
fn a_failure_to_report_the_crash_is_no_part_of_it() {
    let failure = trace("android.os.DeadObjectException", &["io.reporter.Handler.uncaught"]);
    let failure = Entry::new(4242, "AndroidRuntime", format!("Error reporting crash\n{failure}"));
    assert_eq!(only_crash(&log(&[fatal(APP, 4242, TRACE), failure])), java_crash(TRACE));
}
