//! Parses, abstracts and decides on every UI dump in a folder, on one core. Prints JSON.

use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, fs};

use serde_json::json;
use tapswarm_core::{Abstraction, Screen, StrategyName};
use tapswarm_graph::{Change, Destination};
use tapswarm_strategies::{Setup, View, new_graph, permits, registration};

const ROUNDS: usize = 9;
const ROUND: Duration = Duration::from_millis(400);

fn main() {
    let folder = env::args().nth(1).expect("the first argument names a folder of dumps");
    let paths = fs::read_dir(folder).expect("the folder opens").flatten().map(|entry| entry.path());
    let dumps: Vec<String> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "xml"))
        .map(|path| String::from_utf8_lossy(&fs::read(path).expect("the dump opens")).into_owned())
        .collect();
    assert!(!dumps.is_empty(), "the folder holds no .xml file");
    let bytes: usize = dumps.iter().map(String::len).sum();
    let mut rates: Vec<f64> = (0..ROUNDS as u64)
        .map(|seed| {
            let (start, mut passes) = (Instant::now(), 0);
            while start.elapsed() < ROUND {
                explore(&dumps, seed);
                passes += 1;
            }
            (passes * bytes) as f64 / 1e6 / start.elapsed().as_secs_f64()
        })
        .collect();
    rates.sort_by(f64::total_cmp);
    let (least, median, most) = (rates[0], rates[ROUNDS / 2], rates[ROUNDS - 1]);
    let figures = json!({
        "dumps": dumps.len(), "bytes": bytes, "least": least, "median": median, "most": most,
    });
    println!("{figures}");
}

/// Starts on an empty graph, where every action is untried and has to be ranked.
fn explore(dumps: &[String], seed: u64) {
    let fastbot = registration(StrategyName::Fastbot).expect("it is a strategy");
    let mut strategy = (fastbot.build)(Setup::new(&Default::default(), seed));
    let mut graph = new_graph(Default::default());
    let mut previous = None;
    for dump in dumps {
        let screen = Screen::parse(black_box(dump)).expect("every dump parses");
        let abstraction = Abstraction::of(&screen, "com.example.Main");
        let Abstraction { state, activity, .. } = abstraction;
        graph.apply(Change::Visited(state, activity));
        if let Some(slot) = previous {
            graph.apply(Change::Moved(slot, Destination::State(state, activity)));
        }
        let view = View { screen: &screen, abstraction: &abstraction, graph: &graph };
        let proposal = strategy.propose(view, None);
        let choice = proposal.contested.into_iter().next().unwrap_or(proposal.otherwise);
        black_box(permits(&screen, &choice.action));
        if let Some(change) = strategy.commit(view, &choice) {
            graph.apply(change);
        }
        previous = choice.slot;
    }
}
