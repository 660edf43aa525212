//! Times each of `swarm`'s decisions in a campaign on an simulated app, and prints JSON.

use std::env;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;
use tapswarm_core::{Action, DriverChoice, Exploration, Screen, StrategyName, SwarmPart};
use tapswarm_graph::{Change, Destination, Graph, Slot};
use tapswarm_phone::{App, Phone, Preparation, Rack};
use tapswarm_simulator::{AppModel, SimulatedRack};
use tapswarm_strategies::{Choice, Perception, Setup, Strategy, View, new_graph, registration};

const PHONES: usize = 50;
const STEPS: u64 = 900;

struct Player {
    phone: Box<dyn Phone>,
    strategy: Box<dyn Strategy>,
    pending: Option<Slot>,
    spent: u64,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let path = env::args().nth(1).expect("the first argument names an simulated app");
    let model = Arc::new(AppModel::load(path.as_ref())?);
    let app = App { package: model.package().clone(), apks: Vec::new() };
    let settings = Exploration { without: [SwarmPart::Model].into(), ..Exploration::default() };
    let swarm = registration(StrategyName::Swarm).expect("it is a strategy");
    let (rack, mut players, mut home) = (SimulatedRack::new(model, PHONES), Vec::new(), None);
    for (seed, attached) in (0..).zip(rack.list().await?) {
        let mut phone = rack.open(&attached.serial).await?;
        let preparation = Preparation {
            driver: DriverChoice::Auto,
            clear_data: false,
            grant_permissions: false,
            seed,
        };
        home = phone.prepare(&app, &preparation).await?.home_package;
        let strategy = (swarm.build)(Setup::new(&settings, seed));
        players.push(Player { phone, strategy, pending: None, spent: 0 });
    }
    let (mut graph, mut times) = (new_graph(Arc::default()), Vec::<Duration>::new());
    for step in 0..STEPS {
        for player in players.iter_mut().filter(|player| player.spent <= step) {
            let seen = player.phone.observe().await?;
            let start = Instant::now();
            let screen = Screen::parse(&seen.xml)?;
            let action = match seen.activity {
                Some(activity) if activity.package == app.package.as_str() => {
                    let action = player.decide(&screen, &activity.class, &mut graph);
                    times.push(start.elapsed());
                    action
                }
                outside => {
                    player.arrive(Destination::Outside, &mut graph);
                    if outside.map(|it| it.package) == home { Action::Launch } else { Action::Back }
                }
            };
            player.strategy.notice(&action, None);
            player.phone.perform(&action).await?;
            player.spent += action.cost();
        }
    }
    times.sort();
    let micros = |share: f64| times[(times.len() as f64 * share) as usize].as_micros() as u64;
    println!("{}", json!({"median_us": micros(0.5), "p99_us": micros(0.99)}));
    Ok(())
}

impl Player {
    fn arrive(&mut self, destination: Destination, graph: &mut Graph) {
        self.pending
            .take()
            .into_iter()
            .for_each(|slot| graph.apply(Change::Moved(slot, destination)));
    }

    fn decide(&mut self, screen: &Screen<'_>, activity: &str, graph: &mut Graph) -> Action {
        let Perception { abstraction, changes: lessons, .. } =
            self.strategy.perceive(screen, activity, graph);
        lessons.into_iter().for_each(|lesson| graph.apply(lesson));
        let (abstraction, state) = (&abstraction, abstraction.state);
        graph.apply(Change::Visited(state, abstraction.activity));
        self.arrive(Destination::State(state, abstraction.activity), graph);
        let lessons = self.strategy.study(View { screen, abstraction, graph }, None);
        lessons.into_iter().for_each(|lesson| graph.apply(lesson));
        let proposal = self.strategy.propose(View { screen, abstraction, graph }, None);
        let choice: Choice = proposal.contested.into_iter().next().unwrap_or(proposal.otherwise);
        let lesson = self.strategy.commit(View { screen, abstraction, graph }, &choice);
        lesson.into_iter().for_each(|lesson| graph.apply(lesson));
        self.pending = choice.slot;
        choice.action
    }
}
