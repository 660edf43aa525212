//! Reading users' visits.

use super::fixture::{Results, Trace, activity};
use crate::Visits;

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for table in [
        "activity,visits\n.Main,1200\n.Cart,30\n",
        ".Main\t1,200\r.Cart\t30",
        "screen;views;segment\n.Main;1,2E+03;Total\n.Cart;30;Total\n;1230;Grand total",
        "1200,.Main\n30,.Cart",
        "sep=;\r\nAktivität;Besuche\r\n.Main;1.200\r\n;\r\n.Cart;30,00\r\n",
        "Visits by activity\nFrom,May\n\n,Visits,Activity,\n,\"1,200\",.Main,\n,30,.Cart,\n,1230,Total,",
        "activity, visits\n\".Main\", \"1\u{a0}000\"\n.Cart, 30\nactivity, visits\n.Main, 200\n.Old, 0",
        "# ----\n# Screen class, views\n\nPage title and screen class,Views per active user,Views,\
         Event count\n.Main,2.5,1200,9\n.Cart,1.25,30,9\n",
        "#,screen_class,screen_views,unique_screen_views\n1,.Main,1200.0,7\n2,.Cart,30.0,7",
    ] {
        let visits = Visits::from_table(table).unwrap_or_else(|error| panic!("{table}: {error}"));
        assert_eq!(Vec::from_iter(visits.counts()), [(".Cart", 30), (".Main", 1200)], "{table}");
    }
}

#[test]
fn a_doubtful_table_is_refused_by_line() {
    let many: String = (0..10_001).map(|number| format!(".A{number},1\n")).collect();
    for (table, message) in [
        ("activity,visits\r\n\r\n\r\n.Main,lots", "line 4: the visits of \".Main\" are \"lots\""),
        (".Main,lots\n.Cart,3", "line 1: the visits"),
        (".Main,\n.Cart,3", "line 1: the visits"),
        (".Cart,3\n.Main", "line 2: the visits"),
        (".Main,-3", "line 1: the visits"),
        (".Main,1.5", "line 1: the visits"),
        (".Main,0.125", "line 1: the visits"),
        (".Main;1,234.567", "line 1: the visits"),
        (".Main,1E-03", "line 1: the visits"),
        (".Main,1E+30", "line 1: it is over the limit"),
        (".Main,12%", "line 1: the visits"),
        ("activity,visits\n.Main,1,200", "line 2: it has more cells"),
        ("activity,visits\n,12", "line 2: it names no activity"),
        ("activity,May visits,June visits\n.Main,1,2", "line 1: several columns"),
        (".Main,1,2", "line 1: with more than two columns"),
        (&many, "line 10001: it is over the limit of 10000 activities"),
        ("activity,visits\n.Main,0", "it counts no visit"),
        (".Main\n.Cart", "it is not a table"),
        ("", "it is not a table"),
        ("PK\u{3}\u{4}\0", "it is a workbook"),
    ] {
        let error = Visits::from_table(table).unwrap_err().to_string();
        assert!(error.starts_with(message), "{message}: {error}");
    }
}

#[test]
fn each_step_of_a_trace_in_either_format_is_a_visit() {
    let users = Results::of([Trace::new("a").launch(0).tap(1).tap(10).tap(20)]);
    let steps = r#"[{"activity": ".Pay", "xml": ""}, {"activity": ""}, {"activity": ".Pay"}]"#;
    users.put("traces/b.json", format!(r#"{{"format": 1, "package": "a.b", "steps": {steps}}}"#));
    users.put("traces/notes.txt", "not a trace");
    let visits = Visits::from_traces(users.dir()).unwrap();
    let aisles = [0, 1].map(|aisle| format!("com.example.shop/{}", activity(aisle)));
    let expected = [("a.b/.Pay", 2), (&aisles[0], 2), (&aisles[1], 1)];
    assert_eq!(Vec::from_iter(visits.counts()), expected);
    assert_eq!(visits, Visits::from_traces(&users.path("traces")).unwrap());
}
