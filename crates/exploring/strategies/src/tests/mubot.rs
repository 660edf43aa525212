//! Strategy `mubot`, with predictions written out here in place of a model's.

use std::collections::{BTreeMap, BTreeSet};

use tapswarm_core::{Action, ActionKind, Exploration, Point, StrategyName};
use tapswarm_mubot::features::{Gesture, GestureKind};
use tapswarm_mubot::{Kernel, Mixture, Prediction, Request};

use super::{Fixture, SCREEN, new_strategy};
use crate::{Choice, permits, scored_targets};

const FORM: &str = r#"<hierarchy><node package="a.b" bounds="[0,0][1000,2000]">
    <node resource-id="card" clickable="true" long-clickable="true" bounds="[0,100][1000,500]">
      <node resource-id="star" clickable="true" bounds="[800,100][1000,300]"/>
    </node>
    <node class="android.widget.EditText" resource-id="name" clickable="true" bounds="[0,600][1000,800]"/>
    <node class="android.widget.ScrollView" resource-id="page" scrollable="true" bounds="[0,1000][1000,2000]"/>
  </node></hierarchy>"#;
const GAME: &str = r#"<hierarchy><node package="com.android.systemui" bounds="[0,0][1000,80]"/>
  <node package="a.b" bounds="[0,0][1000,2000]"/></hierarchy>"#;

type Step = (Option<Request>, Choice);

/// Narrow kernels, each a weight, a kind and a place in fractions of the screen.
fn modes(modes: &[(f32, GestureKind, f32, f32)]) -> Prediction {
    let kernel = |&(weight, kind, x, y): &(f32, GestureKind, f32, f32)| {
        let mean = Gesture { kind: Some(kind), x, y }.values();
        Kernel { weight, mean, deviation: mean.map(|_| 0.005) }
    };
    let mixture = Mixture::new(modes.iter().map(kernel).collect()).unwrap();
    Prediction { version: "v1".into(), mixture, scores: Vec::new(), mixture_power: 0.0 }
}

fn likeliest() -> Exploration {
    Exploration { likeliest: true, ..Exploration::default() }
}

/// Drives the strategy as a phone does, on a screen that never changes.
fn play(fixture: &Fixture, settings: &Exploration, answer: Option<&Prediction>) -> Vec<Step> {
    let mut strategy = new_strategy(StrategyName::Mubot, settings, 1);
    let step = |_| {
        let question = strategy.question(fixture.view());
        let proposal = strategy.propose(fixture.view(), question.as_ref().and(answer));
        assert!(proposal.contested.is_empty());
        strategy.commit(fixture.view(), &proposal.otherwise);
        (question, proposal.otherwise)
    };
    (0..2003).map(step).collect()
}

fn asked(fixture: &Fixture, settings: &Exploration, answer: Option<&Prediction>) -> Vec<Choice> {
    let steps = play(fixture, settings, answer).into_iter();
    steps.filter_map(|(question, choice)| question.and(Some(choice))).collect()
}

/// The percentage of the decisions that went to each `KIND WIDGET`.
fn taken(
    xml: &'static str,
    settings: &Exploration,
    answer: Option<&Prediction>,
) -> BTreeMap<String, usize> {
    let fixture = Fixture::of(xml);
    let (choices, mut counts) = (asked(&fixture, settings, answer), BTreeMap::new());
    for choice in &choices {
        let (node, kind) = (choice.node.unwrap(), choice.action.kind());
        let mut candidates = fixture.abstraction.candidates.iter();
        let offered =
            candidates.find(|it| Some(fixture.view().slot(it.id)) == choice.slot).unwrap();
        assert!(offered.kind == kind && offered.targets.iter().any(|it| it.node == node));
        *counts.entry(format!("{kind} {}", fixture.screen.nodes()[node].id())).or_insert(0) += 100;
    }
    counts.into_iter().map(|(name, count)| (name, count / choices.len())).collect()
}

fn only(name: &str) -> BTreeMap<String, usize> {
    [(name.to_owned(), 100)].into()
}

#[test]
fn three_random_steps_come_first_and_then_the_last_three_are_the_history() {
    let fixture = Fixture::of(FORM);
    let steps = play(&fixture, &Exploration::default(), None);
    assert!(
        steps[..3].iter().all(|(question, choice)| question.is_none() && choice.slot.is_some())
    );
    assert!(steps[3].0.is_some());
    for window in steps.windows(4) {
        let Some(request) = &window[3].0 else { continue };
        let gesture = |index: usize| Gesture::of(&window[index].1.action, fixture.screen.size());
        assert_eq!(request.gestures, [0, 1, 2].map(gesture));
        assert!(request.sketches.iter().all(|sketch| !sketch.blocks().is_empty()));
    }
}

#[test]
fn one_step_in_twenty_is_back_and_needs_no_answer() {
    let answer = modes(&[(1.0, GestureKind::Tap, 0.5, 0.5)]);
    let steps = play(&Fixture::new(), &Exploration::default(), Some(&answer));
    assert!(steps[3..].iter().all(|(asked, it)| asked.is_none() == (it.action == Action::Back)));
    let backs = steps.iter().filter(|(_, choice)| choice.action == Action::Back).count();
    // 5% of 2,000 is 100, with a deviation of 10.
    assert!((70..130).contains(&backs), "{backs}");
}

#[test]
fn a_point_becomes_the_nearest_real_action_of_its_kind() {
    for (kind, x, y, expected) in [
        (GestureKind::Tap, 0.2, 0.2, "tap card"),
        (GestureKind::Tap, 0.9, 0.1, "tap star"),
        (GestureKind::Tap, 0.5, 7.0, "tap name"),
        (GestureKind::LongTap, 0.2, 0.2, "long_tap card"),
        (GestureKind::Text, 0.9, 0.1, "text name"),
        (GestureKind::SwipeUp, 0.2, 0.2, "swipe_up page"),
    ] {
        let answer = modes(&[(1.0, kind, x, y)]);
        assert_eq!(taken(FORM, &Exploration::default(), Some(&answer)), only(expected));
    }
}

#[test]
fn a_kind_that_the_screen_lacks_becomes_a_tap() {
    for kind in GestureKind::ALL {
        let answer = modes(&[(1.0, kind, 0.7, 0.5)]);
        assert_eq!(taken(SCREEN, &Exploration::default(), Some(&answer)), only("tap help"));
    }
}

#[test]
fn sampling_takes_both_modes_by_weight_and_likeliest_only_the_heavier() {
    let answer = modes(&[(0.3, GestureKind::Tap, 0.25, 0.07), (0.7, GestureKind::Tap, 0.75, 0.07)]);
    let shares = taken(SCREEN, &Exploration::default(), Some(&answer));
    assert!(shares.len() == 2 && (26..34).contains(&shares["tap save"]), "{shares:?}");
    assert_eq!(taken(SCREEN, &likeliest(), Some(&answer)), only("tap help"));
}

#[test]
fn scores_choose_the_widget_to_touch_and_leave_swipes_to_the_mixture() {
    let fixture = Fixture::of(FORM);
    let score = |node: usize| match &*fixture.screen.nodes()[node].id() {
        "star" => 3_f32.ln(),
        "name" => 0.0,
        _ => -30.0,
    };
    let targets = scored_targets(fixture.view());
    let scores: Vec<_> = targets.iter().map(|target| score(target.node)).collect();
    let scored = |kind| Prediction { scores: scores.clone(), ..modes(&[(1.0, kind, 0.2, 0.2)]) };
    let (tap, usual) = (scored(GestureKind::Tap), Exploration::default());
    let shares = taken(FORM, &usual, Some(&tap));
    assert!(shares.len() == 2 && (21..29).contains(&shares["text name"]), "{shares:?}");
    assert_eq!(taken(FORM, &likeliest(), Some(&tap)), only("tap star"));
    assert_eq!(taken(FORM, &usual, Some(&scored(GestureKind::SwipeUp))), only("swipe_up page"));
}

#[test]
fn the_papers_network_alone_is_asked_for_no_scores() {
    let cues = |model: &str| {
        let settings = Exploration { model: model.parse().unwrap(), ..Exploration::default() };
        play(&Fixture::new(), &settings, None).swap_remove(3).0.unwrap().cues.len()
    };
    assert_eq!((cues("default"), cues("mubot")), (2, 0));
}

#[test]
fn without_widgets_the_gesture_is_made_as_it_is_and_inside_the_app() {
    let game = Fixture::of(GAME);
    let answer = modes(&[(1.0, GestureKind::Tap, 0.25, 0.5)]);
    let at = Point::new(250, 1000);
    assert_eq!(asked(&game, &likeliest(), Some(&answer))[0].action, Action::Tap { at });
    for kind in GestureKind::ALL {
        let on_the_status_bar = modes(&[(1.0, kind, 0.0, 0.01)]);
        let expected = if kind == GestureKind::Text { ActionKind::Tap } else { kind.action_kind() };
        for choice in asked(&game, &Exploration::default(), Some(&on_the_status_bar)) {
            assert!(choice.slot.is_none() && permits(&game.screen, &choice.action), "{choice:?}");
            assert_eq!(choice.action.kind(), expected);
        }
    }
}

#[test]
fn without_an_answer_it_goes_on_at_random_and_says_so() {
    let usual = Exploration::default();
    let shares = taken(SCREEN, &usual, None);
    assert!(shares.len() == 2 && (45..55).contains(&shares["tap save"]), "{shares:?}");
    let blind = asked(&Fixture::of(GAME), &usual, None);
    assert!(blind.iter().all(|choice| choice.reason == "at random, without the model"));
    assert!(BTreeSet::from_iter(blind.iter().map(|choice| choice.action.kind())).len() > 5);
}
