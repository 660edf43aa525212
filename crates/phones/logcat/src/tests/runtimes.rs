//! Bugs of Compose, .NET, React Native, Flutter and Unity, and one bug on two Androids.

use super::logs::*;
use crate::{LogEvent, read_log, read_saved_log};

#[test]
fn two_bugs_in_one_wrapper_or_one_composable_have_two_signatures() {
    let compose = |lambda: &str, words: &str| {
        trace(
            &format!("java.lang.IllegalStateException: {words}"),
            &[&format!("org.pantry.app.ShelfKt.Shelf$lambda${lambda}")],
        )
    };
    let dotnet = |class: &str, method: &str| {
        trace(
            &format!("android.runtime.JavaProxyThrowable: [System.{class}]: bad"),
            &[method, "crc64ab12.Listener.n_onClick"],
        )
    };
    let react = |page: &str| {
        let message = format!(
            "TypeError: undefined is not a function\n\nThis error is located at:\n    in {page}\n    in App, stack:\nrenderWithHooks@1:20"
        );
        trace(
            &format!("com.facebook.react.common.JavascriptException: {message}"),
            &["com.facebook.react.Reporter.report"],
        )
    };
    let traces = [
        compose("4$lambda$3", "no jar"),
        compose("7$lambda$6", "shelf is full"),
        dotnet("FormatException", "Pantry.Jar.Parse"),
        dotnet("FormatException", "Pantry.Tin.Parse"),
        dotnet("OverflowException", "Pantry.Tin.Parse"),
        react("JarPage"),
        react("TinPage"),
    ];
    assert_all_differ(&traces.map(|trace| java_crash(&trace)));
    let renumbered = [compose("4$lambda$3", "no jar"), compose("9$lambda$8", "no jar")];
    assert_eq!(java_crash(&renumbered[0]).signature, java_crash(&renumbered[1]).signature);
}

#[test]
fn a_signal_after_a_runtimes_exception_is_signed_by_that_exception() {
    let crash = |tag, report: &str| {
        only_crash(&log(&[
            Entry::new(42, tag, report),
            fatal_signal(42),
            tombstone(42, SEGV, BACKTRACE),
        ]))
    };
    assert_all_differ(&[
        crash(
            "mono-rt",
            "[ERROR] FATAL UNHANDLED EXCEPTION: System.FormatException: bad\n  at Pantry.Jar.Parse () [0x0]",
        ),
        crash(
            "mono-rt",
            "[ERROR] FATAL UNHANDLED EXCEPTION: System.FormatException: bad\n  at Pantry.Tin.Parse () [0x0]",
        ),
        crash("Unity", "NullReferenceException: unset\n  at Pantry.Game.Update () [0x0]"),
        crash(
            "flutter",
            "[ERROR:flutter/runtime] Unhandled Exception: RangeError: 3\n#0      Jar.open (package:pantry/jar.dart:7:3)",
        ),
    ]);
}

#[test]
fn one_bug_has_one_signature_on_every_android_and_in_every_build() {
    let null = "java.lang.NullPointerException: Attempt to read from field 'int android.view.View.mTop' on a null object reference";
    let (layout, own) = (["android.view.ViewGroup.layout"], "org.pantry.app.Shelf.pick");
    for (one, other) in [
        (
            trace(null, &layout),
            trace(&format!("{null} in method 'void android.view.ViewGroup.layout()'"), &layout),
        ),
        (
            trace(
                "java.lang.ArrayIndexOutOfBoundsException: length=10; index=-1",
                &["java.util.ArrayList.get", own],
            ),
            trace(
                "java.lang.IndexOutOfBoundsException: Index -1 out of bounds for length 0",
                &["jdk.internal.util.Preconditions.outOfBounds", "java.util.ArrayList.get", own],
            ),
        ),
        (
            trace("a.Bug", &[&format!("{own}$app_debug")]),
            trace("a.Bug", &[&format!("{own}$app_freeRelease")]),
        ),
    ] {
        assert_eq!(java_crash(&one).signature, java_crash(&other).signature, "{other}");
    }
}

fn findings(tag: &'static str, report: &str) -> Vec<String> {
    let describe = |event| match event {
        LogEvent::Finding { finding, .. } => Some(format!(
            "{} {} at {}",
            finding.kind,
            finding.error,
            finding.location.unwrap_or_default()
        )),
        _ => None,
    };
    read_log(&log(&[Entry::new(42, tag, report)])).into_iter().filter_map(describe).collect()
}

#[test]
fn unhandled_errors_violations_and_leaks_are_findings_and_an_apps_chatter_is_none() {
    let leaks = "====\n1 APPLICATION LEAKS\n\nSignature: 12ab\n├─ org.pantry.app.Cache class\n╰→ org.pantry.app.ShelfActivity instance\n====\n1 LIBRARY LEAKS\nSignature: 34cd\n╰→ android.app.Dialog instance";
    for (tag, report, expected) in [
        (
            "flutter",
            "[ERROR:flutter/runtime] Unhandled Exception: RangeError: 3\n#0      List.[] (dart:core/array.dart:1)\n#1      Jar.open (package:pantry/jar.dart:7:3)",
            "dart RangeError at package:pantry/jar.dart:7:3",
        ),
        (
            "ReactNativeJS",
            "TypeError: jar is undefined\n    at openJar (index.bundle:1:9)",
            "javascript TypeError at openJar",
        ),
        (
            "chromium",
            r#"[INFO:CONSOLE(3)] "Uncaught ReferenceError: jar is not defined", source: file:///jar.js (3)"#,
            "javascript ReferenceError at file:///jar.js (3)",
        ),
        (
            "StrictMode",
            "StrictMode policy violation; ~duration=9 ms: android.os.strictmode.DiskReadViolation\n\tat org.pantry.app.Jar.load(Jar.java:4)",
            "strict_mode DiskReadViolation at org.pantry.app.Jar.load(Jar.java:4)",
        ),
        ("LeakCanary", leaks, "leak org.pantry.app.ShelfActivity at "),
    ] {
        assert_eq!(findings(tag, report), [expected]);
    }
    for (tag, chatter) in [
        ("flutter", "caught an Exception, retrying"),
        ("ReactNativeJS", "Error: offline"),
        ("LeakCanary", "0 APPLICATION LEAKS"),
        ("Unity", "IOException: handled\n  at Pantry.Game.Load ()"),
    ] {
        assert_eq!(findings(tag, chatter), [""; 0]);
    }
}

#[test]
fn a_log_is_read_as_android_studio_or_a_chat_keeps_it_and_anything_else_is_refused() {
    let entry = fatal(APP, 42, TRACE);
    let (text, header) = (
        log(std::slice::from_ref(&entry)),
        serde_json::json!({"pid": 42, "tid": 42, "tag": entry.tag}),
    );
    let export = serde_json::json!({"metadata": {}, "logcatMessages": [{"header": header, "message": entry.text}]});
    for saved in [export.to_string(), text.replace('\t', "    ").replace(' ', "\u{a0}")] {
        let crashes = crashes_among(read_saved_log(&saved).unwrap());
        assert_eq!(
            Vec::from_iter(crashes.iter().map(|crash| crash.signature)),
            [only_crash(&text).signature]
        );
    }
    let of_ci: String =
        text.lines().map(|line| format!("2024-03-04T10:00:00.12Z {line}\n")).collect();
    for other in ["", "Dear team, it crashed.", "{}", &of_ci, &export.to_string()[..50]] {
        assert!(read_saved_log(other).is_err(), "{other}");
    }
}

#[test]
fn a_library_or_a_likely_name_does_not_crowd_out_the_apps_own_frame() {
    use crate::runtimes::{dart, dotnet, script};
    let library = |frame: &str| ["a", "b", "c"].map(|name| frame.replace('%', name)).concat();
    let traits = |own: &str| {
        let (dio, json) =
            (library("#0 Dio.% (package:dio/src/d.dart:1:1)\n"), library("at Json.Reader.% ()\n"));
        [
            dart("Bad state", &format!("{dio}#3 {own} (package:flutter_shop/a.dart:1:1)")).traits,
            dotnet(&format!("JsonException\n{json}at Shop.{own} ()")).unwrap().traits,
            script(&format!("TypeError: x, stack:\n{own}@1:1\nonPress@1:2")).traits,
        ]
    };
    for (one, other) in traits("applyCoupon").iter().zip(traits("performLogin")) {
        assert_ne!(*one, other);
    }
}

#[test]
fn in_a_composable_a_missing_route_is_signed_and_a_missing_key_is_not() {
    let signature = |error: String, thrower: &str| {
        let stack = trace(&error, &[thrower, "org.pantry.app.ShelfKt.Shelf$lambda$4$lambda$3"]);
        only_crash(&log(&[fatal(APP, 42, &stack)])).signature
    };
    let route = |route: &str| {
        let request =
            format!("NavDeepLinkRequest{{ uri=android-app://androidx.navigation/{route} }}");
        signature(
            format!("java.lang.IllegalArgumentException: {request} cannot be found"),
            "androidx.navigation.NavController.navigate",
        )
    };
    let key = |key: &str| {
        signature(
            format!("java.util.NoSuchElementException: Key {key} is missing"),
            "kotlin.collections.MapsKt.getValue",
        )
    };
    assert_ne!(route("jars/1"), route("tins/1"));
    assert_eq!([route("jars/1"), key("jam")], [route("jars/2"), key("rice")]);
}
