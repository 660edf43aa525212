use tapswarm_core::trace::{EndReason, Outcome};
use tapswarm_core::{Action, CrashKind};

use super::fixture::{Results, Trace};
use crate::Verdict;

fn verdict(traces: impl IntoIterator<Item = Trace>) -> Verdict {
    Results::of(traces).write().verdict
}

fn could_not_explore(reason: &str) -> Verdict {
    Verdict::CouldNotExplore { reason: reason.to_owned() }
}

#[test]
fn one_bad_phone_does_not_spoil_a_campaign() {
    let bad = Trace::unready("a").end(EndReason::Failed, "no space");
    assert_eq!(verdict([bad, Trace::new("b").launch(0).tap(1).finish()]), Verdict::Clean);
}

#[test]
fn launching_alone_is_not_exploring() {
    let never_shown = Trace::new("a").step(Action::Launch, Outcome::Closed).finish();
    let only_shown = Trace::new("b").launch(0).end(EndReason::Interrupted, "Ctrl-C");
    let expected = could_not_explore("no step was taken on a screen of the app: Ctrl-C (b)");
    assert_eq!(verdict([never_shown, only_shown]), expected);
    let expected = could_not_explore("no step was taken on a screen of the app");
    assert_eq!(verdict([Trace::unready("a")]), expected);
}

#[test]
fn when_every_phone_fails_the_reason_quotes_them() {
    let traces = [
        Trace::new("a").launch(0).tap(1).end(EndReason::Failed, "unplugged"),
        Trace::unready("b").end(EndReason::Failed, "no\nspace"),
        Trace::unready("c").end(EndReason::Failed, "no\nspace"),
    ];
    let expected = could_not_explore("every phone failed: no space (2 phones); unplugged (a)");
    assert_eq!(verdict(traces), expected);
}

#[test]
fn a_crash_on_launch_takes_precedence() {
    let trace = Trace::new("a").step(Action::Launch, Outcome::Crashed);
    let trace = trace.logged(CrashKind::Native, 7, &[]).end(EndReason::Failed, "never starts");
    assert_eq!(verdict([trace]), Verdict::Crashes);
}

#[test]
fn what_is_kept_beside_the_traces_has_its_say_and_a_newer_format_never_passes() {
    let gate = r#"{"format": 1, "gate": {"required_screens": ["Cart"]}, "mutes": []}"#;
    let ending = r#"{"format": 1, "shortfall": "the spool is full", "phones_wanted": 1, "phones_ran": 1, "has_seen_enough": false}"#;
    for (name, text, reason) in [
        ("gate.json", gate, "it missed screens that are required: \"Cart\""),
        ("ending.json", ending, "the spool is full"),
        (
            "gate.json",
            r#"{"format": 2}"#,
            "gate.json cannot be read: it has format 2; upgrade tapswarm",
        ),
    ] {
        let results = Results::of([Trace::new("a").launch(0).tap(1).finish()]);
        results.put(name, text);
        assert_eq!(results.write().verdict, could_not_explore(reason));
        assert!(results.text("junit.xml").contains("<error"));
    }
}
