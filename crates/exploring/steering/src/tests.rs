use tapswarm_core::{Action, Component, Point, Rect, Screen};

use crate::{ActivityName, Exclusion, Rule, RuleMatches, RuleScreen, Steering, StepAction, XPath};

const DUMP: &str = r#"<hierarchy><node class="a.Frame" package="a.b" bounds="[0,0][100,1000]">
  <node class="a.Row" package="a.b" clickable="true" bounds="[0,0][100,100]">
    <node class="a.TextView" package="a.b" text="LOG&#160;OUT " bounds="[0,0][30,50]"/></node>
  <node class="a.Button" package="a.b" resource-id="a.b:id/pay" text="确认充值" clickable="true" bounds="[0,100][100,200]"/>
  <node class="a.EditText" package="a.b" content-desc="Name" selected="true" bounds="[0,200][100,300]"/>
  <node class="a.EditText" package="a.b" bounds="[0,300][100,400]"/></node></hierarchy>"#;

fn in_scene<T>(look: impl FnOnce(&RuleScreen<'_>) -> T) -> T {
    let (screen, activity) = (Screen::parse(DUMP).unwrap(), Component::parse("a.b/.ui.Cart"));
    look(&RuleScreen::new(&screen, activity.as_ref(), &UNSTEERED))
}

fn judge(rules: &str) -> RuleMatches {
    let steering: Steering = toml::from_str(rules).unwrap();
    steering.validate(None, &|_| false).unwrap();
    in_scene(|scene| steering.judge(scene, &"a.b".parse().unwrap(), &[].into()))
}

#[test]
fn xpaths_select_what_xpath_1_selects() {
    for (xpath, nodes) in [
        ("//*[@class='a.Button' and  @text='确认充值']", &[3][..]),
        ("//a.EditText[2] | //Row/*", &[2, 5]),
        ("/hierarchy/node/node[last()]", &[5]),
        ("(//*[@clickable='true'])[2]", &[3]),
        ("//*[@clickable=\"true\"]//*[contains(name(), 'Text')]", &[2]),
        ("//*[../*[@selected='true'] and not(@clickable='true' or @index=3)]", &[4]),
        ("//*[starts-with(@text,'LOG')]/..", &[1]),
        ("//Frame[.//Button[@resource-id!='a.b:id/pay']]", &[]),
        ("//*[@bounds='[0,300][100,400]'][@enabled='true'][@long-clickable='false']", &[5]),
    ] {
        assert_eq!(
            in_scene(|scene| xpath.parse::<XPath>().unwrap().select(scene)),
            nodes,
            "{xpath}"
        );
    }
}

#[test]
fn an_xpath_that_could_never_match_is_refused_with_its_flaw() {
    for (xpath, flaw) in [
        ("//*[@txt='a']", "one of text"),
        ("//*[@text=‘a’]", "straight quotes"),
        ("//*[@text='a]", "closing quote"),
        ("//a/following-sibling::b", "following-sibling"),
        ("//*[index=0]", "=0]"),
        ("", "ends where"),
        (&"(".repeat(100), "nest"),
    ] {
        let error = xpath.parse::<XPath>().unwrap_err();
        assert!(error.contains(flaw), "{xpath}: {error}");
    }
}

#[test]
fn tests_count_towards_the_cost_of_an_xpath() {
    let dump = format!("<hierarchy><node>{}</node></hierarchy>", "<node/>".repeat(300));
    let screen = Screen::parse(&dump).unwrap();
    let is_too_costly = |tests: usize| {
        let (scene, tests) =
            (RuleScreen::new(&screen, None, &UNSTEERED), vec!["0"; tests].join(" or "));
        format!("//*[../*[{tests}]]").parse::<XPath>().unwrap().select(&scene);
        scene.is_too_costly()
    };
    assert!(!is_too_costly(1) && is_too_costly(300));
}

#[test]
fn an_activity_matches_however_it_is_written() {
    let matches = |name: &str| name.parse::<ActivityName>().unwrap().matches("a.b.ui.Cart");
    let same = [
        "a.b.ui.Cart",
        " a.b/.ui.Cart\r",
        "a.b.debug/a.b.ui.Cart",
        ".ui.Cart",
        "Cart",
        "a.b.ui.*",
        "Ca*",
    ];
    assert_eq!(same.map(matches), [true; 7]);
    assert_eq!(["art", "a.b.ui", "c.ui.Cart", "a.b.u.*"].map(matches), [false; 4]);
    assert!(["", "com.xxx.", "a.b c", "*"].iter().all(|it| it.parse::<ActivityName>().is_err()));
}

#[test]
fn a_label_bars_its_whole_row_and_a_region_holds_only_where_it_is_told() {
    let found = judge(
        "avoid = [{ widget.text = 'Log out' }, { widget.id = 'pay', region = [0, 0.9, 1, 1] },
                  { widget.id = 'pay', activity = 'Other' }, { widget.id = 'none', region = [0, 0, 5, 5] }]",
    );
    assert_eq!(
        found.restrictions.barred,
        [Rect::new(0, 0, 100, 100), Rect::new(0, 900, 100, 1000)]
    );
    assert_eq!((found.matched, found.exclusion), (vec![Rule::Avoid(0), Rule::Avoid(1)], None));
    assert_eq!(
        judge("avoid = [{ activity = '.Cart' }]").exclusion,
        Some(Exclusion::Avoided(Rule::Avoid(0)))
    );
    assert_eq!(judge("allowed_activities = ['Home']").exclusion, Some(Exclusion::NotAllowed));
}

#[test]
fn invariants_hold_on_their_screens_alone() {
    let found = judge(
        "invariant = [{ name = 'a', never.text_contains = '充值' }, { name = 'b', always.id = 'pay' },
                      { name = 'c', always.id = 'total', on.activity = 'Cart' },
                      { name = 'd', always.id = 'total', on.activity = 'Home' }]",
    );
    let violations: Vec<_> =
        found.violations.iter().map(|it| (&*it.crash.error, it.may_heal)).collect();
    assert_eq!(violations, [("a", false), ("c", true)]);
}

#[test]
fn a_step_acts_on_its_widget_or_waits() {
    let action =
        |step: &str| in_scene(|scene| toml::from_str::<crate::Step>(step).unwrap().action(scene));
    let typed = Action::Text { at: Point::new(50, 350), text: "x".into() };
    assert_eq!(
        action("type = 'x'\ninto = { class = 'EditText', index = 1 }"),
        StepAction::Act(typed)
    );
    assert_eq!(action("press = 'enter'"), StepAction::Act(Action::Key { code: 66 }));
    assert_eq!(action("assert.description = 'name'"), StepAction::Pass);
    assert_eq!(
        [action("tap.id = 'none'"), action("assert_not.id = 'pay'")],
        [StepAction::Unmet, StepAction::Unmet]
    );
}

#[test]
fn a_flawed_rule_is_named() {
    for (rules, flaw) in [
        ("avoid = [{}]", "avoid 1 (): give a widget"),
        ("avoid = [{ widget.text = ' ' }]", "`text` is empty"),
        ("avoid = [{ region = [5, 5, 1, 9] }]", "[left, top, right, bottom]"),
        ("script = [{ name = 'a', steps = [{ type = 'x' }] }]", "step 1: `type` and `into`"),
        (
            "script = [{ name = 'a', steps = [{ type = '${pin}', into.id = 'a' }] }]",
            "${pin} is neither",
        ),
        (
            "script = [{ name = 'a', steps = [{ tap.id = 'a', press = 'back' }] }]",
            "give exactly one of",
        ),
        ("invariant = [{ name = 'a' }]", "either `never` or `always`"),
        ("links = ['home']", "scheme://"),
    ] {
        let error =
            toml::from_str::<Steering>(rules).unwrap().validate(None, &|_| false).unwrap_err();
        assert!(error.to_string().contains(flaw), "{error}");
    }
}

#[test]
fn an_avoided_label_bars_its_whole_row_in_a_list_too_short_to_scroll() {
    let steering: Steering = toml::from_str("avoid = [{ widget = { text = 'log out' } }]").unwrap();
    for list in ["a.ListView", "a.GridView", "a.RecyclerView"] {
        let dump = DUMP.replace("a.Frame", list).replacen(r#"clickable="true""#, "", 1);
        let screen = Screen::parse(&dump).unwrap();
        let found = steering.judge(
            &RuleScreen::new(&screen, None, &UNSTEERED),
            &"a.b".parse().unwrap(),
            &[].into(),
        );
        assert!(found.restrictions.bars(Point::new(90, 90)), "{list}");
    }
}

static UNSTEERED: std::sync::LazyLock<Steering> = std::sync::LazyLock::new(Steering::default);
