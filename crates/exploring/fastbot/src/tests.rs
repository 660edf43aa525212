use crate::{Import, ImportError};

fn import(name: &str, text: &str) -> Result<Import, ImportError> {
    Import::of(&[(name.to_owned(), text.to_owned())].into(), None)
}

fn script(actions: &str) -> Import {
    import("max.xpath.actions", &format!("[{{\"actions\": [{actions}]}}]")).unwrap()
}

#[test]
fn a_link_that_no_campaign_would_take_is_listed_and_the_rest_is_kept() {
    for link in ["cart", "shop://a\0b", "shop://${user}"] {
        let Import { toml, left_out } = import("max.schema", &format!("a://b\n{link}")).unwrap();
        assert!(toml.contains("links = [\"a://b\"]"), "{toml}");
        assert!(matches!(&left_out[..], [only] if only.starts_with("max.schema:2: ")));
    }
}

#[test]
fn a_step_that_no_campaign_would_take_is_listed_and_the_rest_is_kept() {
    for (action, flaw) in [
        (r#"{"action": "SCHEMA_EVENT", "uri": "cart"}"#, "scheme://path"),
        (r#"{"action": "CLICK", "xpath": "//a", "text": "${user}"}"#, "${user}"),
        (r#"{"action": "BACK", "throttle": 600001}"#, "at most 10m"),
    ] {
        let Import { toml, left_out } = script(&format!("{{\"action\": \"BACK\"}},\n{action}"));
        assert_eq!(toml.matches("[[steering.script.steps]]").count(), 1, "{toml}");
        assert!(left_out[0].starts_with("max.xpath.actions:2: ") && left_out[0].contains(flaw));
    }
}

#[test]
fn more_rules_than_a_campaign_takes_are_refused() {
    let error = import("awl.strings", &"Cart\n".repeat(10_001)).unwrap_err();
    assert_eq!(error.to_string(), "steering can have at most 10000 rules");
}

#[test]
fn a_swipe_keeps_its_direction() {
    for (to, way) in [("0,60", "left"), ("99,40", "right"), ("40,0", "up"), ("60,60", "down")] {
        let toml = script(&format!(r#"{{"action": "SWIPE", "args": "50,50,{to},300"}}"#)).toml;
        assert!(toml.contains(&format!("swipe = \"{way}\"")), "{toml}");
    }
}
