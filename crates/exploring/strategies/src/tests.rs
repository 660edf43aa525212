mod compatibility;
mod mubot;

use std::collections::BTreeSet;
use std::sync::Arc;

use tapswarm_core::{
    Abstraction, Action, ActionId, ActionKind, ActivityId, Exploration, Point, Screen, StrategyName,
};
use tapswarm_graph::{Change, Destination, Graph, Knowledge, SharedState, Slot};

use crate::fastbot::sarsa::{QUpdate, QValues};
use crate::{Choice, Proposal, Setup, Strategy, View, new_graph, permits, registration};

fn new_strategy(name: StrategyName, settings: &Exploration, seed: u64) -> Box<dyn Strategy> {
    (registration(name).unwrap().build)(Setup::new(settings, seed))
}

fn valued(slot: Slot, value: f32) -> Change {
    QValues::change(QUpdate::Valued(slot, value))
}

/// The slot that a change gives a Q-value, and that value.
fn value_set_by(change: Change, fixture: &Fixture) -> Option<(Slot, f32)> {
    let mut graph = new_graph(Arc::default());
    graph.apply(change);
    let slots = ["", "help", "save"].map(|id| fixture.slot(id));
    slots.map(|slot| (slot, graph.shared::<QValues>().of(slot))).into_iter().find(|it| it.1 != 0.0)
}

/// Two buttons, under a status bar and above a keyboard.
const SCREEN: &str = r#"<hierarchy>
  <node package="com.android.systemui" bounds="[0,0][1000,80]"/>
  <node package="com.example.inputmethod" resource-id="android:id/inputArea" bounds="[0,1400][1000,2000]"/>
  <node package="a.b" bounds="[0,0][1000,2000]">
    <node class="Button" resource-id="save" clickable="true" bounds="[0,100][500,200]"/>
    <node class="Button" resource-id="help" clickable="true" bounds="[500,100][1000,200]"/>
  </node></hierarchy>"#;

struct Fixture {
    screen: Screen<'static>,
    abstraction: Abstraction,
    graph: Graph,
}

impl Fixture {
    fn new() -> Self {
        Self::of(SCREEN)
    }

    fn of(xml: &'static str) -> Self {
        let screen = Screen::parse(xml).unwrap();
        Self {
            abstraction: Abstraction::of(&screen, "a.b.Main"),
            screen,
            graph: new_graph(Arc::default()),
        }
    }

    fn view(&self) -> View<'_> {
        View { screen: &self.screen, abstraction: &self.abstraction, graph: &self.graph }
    }

    /// The button with that id, or Back for the empty id.
    fn slot(&self, id: &str) -> Slot {
        let named = |targets: &[tapswarm_core::Target]| {
            targets.first().map_or("".into(), |t| self.screen.nodes()[t.node].id())
        };
        let candidate =
            self.abstraction.candidates.iter().find(|candidate| named(&candidate.targets) == id);
        self.view().slot(candidate.unwrap().id)
    }

    fn stay(&mut self, id: &str) {
        let (state, activity) = (self.abstraction.state, self.abstraction.activity);
        self.graph.apply(Change::Moved(self.slot(id), Destination::State(state, activity)));
        self.graph.apply(Change::Visited(state, activity));
    }

    fn first_proposals(&self) -> impl Iterator<Item = Proposal> {
        (0..2000).map(|seed| {
            new_strategy(StrategyName::Fastbot, &Default::default(), seed)
                .propose(self.view(), None)
        })
    }
}

#[test]
fn fresh_actions_are_drawn_by_priority() {
    let fixture = Fixture::new();
    let backs = fixture
        .first_proposals()
        .filter(|proposal| proposal.contested[0].action == Action::Back)
        .count();
    // 6 / (44 + 44 + 6) of 2,000 is 128, with a deviation of 11.
    assert!((95..161).contains(&backs), "{backs}");
}

#[test]
fn unknown_actions_come_before_promising_ones_and_those_before_the_rest() {
    let mut fixture = Fixture::new();
    let mut prior = Knowledge::default();
    prior.add(fixture.slot("save").action, fixture.abstraction.activity, 1);
    prior.add(fixture.slot("help").action, ActivityId::of("a.b.Help"), 1);
    fixture.graph = new_graph(Arc::new(prior));
    fixture.graph.apply(Change::Visited(fixture.abstraction.state, fixture.abstraction.activity));
    for proposal in fixture.first_proposals().take(50) {
        let order: Vec<_> = proposal.contested.iter().filter_map(|choice| choice.slot).collect();
        assert_eq!(order, ["", "help", "save"].map(|id| fixture.slot(id)));
    }
}

#[test]
fn once_all_is_tried_actions_are_drawn_by_a_softmax_over_values() {
    let mut fixture = Fixture::new();
    ["", "help", "save"].into_iter().for_each(|id| fixture.stay(id));
    fixture.graph.apply(valued(fixture.slot("help"), 0.2));
    assert!(fixture.first_proposals().all(|proposal| proposal.contested.is_empty()));
    let helps = fixture
        .first_proposals()
        .filter(|proposal| proposal.otherwise.slot == Some(fixture.slot("help")))
        .count();
    // 0.95 e² / (e² + 2) + 0.05 / 3 of 2,000 is 1,529, with a deviation of 19.
    assert!((1472..1587).contains(&helps), "{helps}");
}

#[test]
fn sarsa_moves_the_oldest_action_towards_the_discounted_return() {
    let mut fixture = Fixture::new();
    let mut strategy = new_strategy(StrategyName::Fastbot, &Default::default(), 1);
    let mut take = |fixture: &Fixture, id: &str| {
        let choice = Choice { slot: Some(fixture.slot(id)), ..Choice::blind(Action::Back, "") };
        value_set_by(strategy.commit(fixture.view(), &choice)?, fixture)
    };
    assert_eq!(take(&fixture, "save"), None);
    // An action that has ever led elsewhere is not idle.
    for id in ["save", "help"] {
        fixture.graph.apply(Change::Moved(fixture.slot(id), Destination::Outside));
        fixture.stay(id);
    }
    fixture.graph.apply(valued(fixture.slot("help"), 1.0));
    let Some((slot, value)) = take(&fixture, "help") else { panic!("no update") };
    // Two tries of the action; two visits of a state with two tried actions and one unknown.
    let reward = 1.0 / 3f32.sqrt() + (0.5 + 0.5 + 1.0) / 3f32.sqrt();
    assert_eq!(slot, fixture.slot("save"));
    assert!((value - 0.5 * (reward + 0.8)).abs() < 1e-6, "{value}");

    let updated: Vec<ActionId> = (0..5)
        .filter_map(|_| match take(&fixture, "") {
            Some((slot, _)) => Some(slot.action),
            _ => None,
        })
        .collect();
    assert_eq!(updated, ["save", "save", "save", "save", "help"].map(|id| fixture.slot(id).action));
}

#[test]
fn an_action_that_changes_nothing_loses_its_value_at_once() {
    let mut fixture = Fixture::new();
    let mut strategy = new_strategy(StrategyName::Fastbot, &Default::default(), 1);
    let save = Choice { slot: Some(fixture.slot("save")), ..Choice::blind(Action::Back, "") };
    strategy.commit(fixture.view(), &save);
    fixture.stay("save");
    fixture.graph.apply(valued(fixture.slot("save"), 1.0));
    let lesson = strategy.commit(fixture.view(), &save);
    assert_eq!(lesson, Some(valued(fixture.slot("save"), 0.4)));
}

#[test]
fn only_a_screen_without_widgets_gets_blind_events() {
    let game = r#"<hierarchy><node package="a.b" bounds="[0,0][1000,2000]"/></hierarchy>"#;
    let is_blind = |proposal: &Proposal| proposal.otherwise.slot.is_none();
    assert_eq!(Fixture::new().first_proposals().filter(is_blind).count(), 0);
    assert!(Fixture::of(game).first_proposals().filter(is_blind).count() > 900);
}

#[test]
fn the_monkey_repeats_with_its_seed_and_stays_inside_the_app() {
    let fixture = Fixture::new();
    let events = |seed| {
        let mut monkey = new_strategy(StrategyName::Monkey, &Default::default(), seed);
        (0..1000).map(|_| monkey.propose(fixture.view(), None).otherwise.action).collect::<Vec<_>>()
    };
    assert_eq!(events(1), events(1));
    assert_ne!(events(1), events(2));
    assert!(events(1).iter().filter_map(Action::landing).all(|at| (80..1400).contains(&at.y)));
    let kinds: BTreeSet<_> = events(1).iter().map(Action::kind).collect();
    assert!(kinds.len() == 9 && !kinds.contains(&ActionKind::Launch), "{kinds:?}");
}

#[test]
fn the_guard_refuses_bars_the_keyboard_system_gestures_and_system_keys() {
    let screen = Fixture::new().screen;
    let tap = |x, y| Action::Tap { at: Point::new(x, y) };
    let swipe = |x, to_x| Action::Swipe { from: Point::new(x, 500), to: Point::new(to_x, 500) };
    for action in
        [tap(500, 80), tap(0, 1399), swipe(100, 900), swipe(990, 999), Action::Key { code: 66 }]
    {
        assert!(permits(&screen, &action), "{action:?}");
    }
    let (home, power) = (Action::Key { code: 3 }, Action::Key { code: 26 });
    for action in
        [tap(500, 79), tap(500, 1400), tap(1000, 500), swipe(10, 900), swipe(990, 100), home, power]
    {
        assert!(!permits(&screen, &action), "{action:?}");
    }
}
