#[path = "../../../simulator/src/tests/fixture.rs"]
#[expect(dead_code, reason = "the simulator's tests use the rest")]
mod fixture;
mod rack;

use proptest::test_runner::{Config, RngSeed};
use tapswarm_simulator::{AppModel, system_screens};
use tapswarm_testkit::project_root;

use crate::Fault;

pub fn seeded_cases(cases: u32) -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(cases) }
}

#[test]
fn every_fault_has_a_row_in_the_manual() {
    let manual =
        std::fs::read_to_string(project_root().join("docs/reference/simulator.md")).unwrap();
    for fault in Fault::ALL {
        assert!(manual.contains(&format!("| `{fault}` |")), "{fault}");
    }
}
