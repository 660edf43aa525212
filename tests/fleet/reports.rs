//! Reports and expiries that the artifact store lets down.

use std::fs;

use tapswarm_testkit::free_port;

use super::harness::{Fleet, look_until, text};
use super::http::metric;

#[test]
fn reports_that_keep_failing_say_so_and_starve_no_other() {
    let fleet = Fleet::new();
    let _coordinator = fleet.coordinator("");
    let failing = [(); 2].map(|()| fleet.submit("--steps 20"));
    let blocks =
        failing.clone().map(|id| fleet.desk.path(&format!("artifacts/v1/campaigns/{id}/results")));
    for block in &blocks {
        fs::create_dir_all(block.parent().unwrap()).unwrap();
        fs::write(block, "a file where a folder should be").unwrap();
    }
    let _a = fleet.host("a", 2, "");
    for id in &failing {
        fleet.wait_for(id, "it says why", |it| {
            text(&it["note"]).contains("to build the report failed")
        });
    }
    fleet.finish(&fleet.submit("--steps 20"));
    for (id, block) in failing.iter().zip(blocks) {
        fs::remove_file(block).unwrap();
        assert_eq!(fleet.finish(id)["note"], "");
    }
}

#[test]
fn an_expiry_that_fails_is_counted_and_holds_up_no_other() {
    let (fleet, port) = (Fleet::new(), free_port());
    let _coordinator =
        fleet.coordinator(&format!("--retention 1s --metrics-listen 127.0.0.1:{port}"));
    let [stuck, other] = [(); 2].map(|()| fleet.submit("--steps 20"));
    // A listing fails at a name that has a control character.
    let folder = fleet.desk.path(&format!("artifacts/v1/campaigns/{stuck}"));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("\u{1}"), "").unwrap();
    for id in [stuck, other] {
        fleet.desk.run(&format!("cancel {id}")).expect(0, &[]);
    }
    for outcome in ["failed", "deleted"] {
        let series = format!("tapswarm_expiries_total{{outcome=\"{outcome}\"}}");
        look_until("it is counted", || metric(port, &series).filter(|count| *count > 0.0));
    }
}
