//! A fleet that release 0.1 left behind: Redis's records, the artifact store, and the spool of a
//! host that was killed before it had delivered everything.

use std::process::Command;
use std::time::UNIX_EPOCH;

use serde_json::Value;

use super::frozen::{self, assert_same_answers, read_json};
use crate::fleet::harness::{Fleet, list, look_until, text};
use crate::support::{count, files};

const FROZEN_UNIX_MS: u64 = 1_798_281_080_000;

fn restore() -> Fleet {
    let fleet = Fleet::new();
    frozen::furnish(&fleet.desk);
    let mut unpack = Command::new("tar");
    unpack.args(["-xf", "fleet.tar.gz"]).current_dir(fleet.desk.path(""));
    assert!(unpack.status().expect("tar runs").success());
    for command in list(&read_json(&fleet.desk, "redis.json")) {
        let words: Vec<_> = list(command).iter().map(|it| as_of_today(text(it))).collect();
        fleet.redis.command(&words.iter().map(String::as_str).collect::<Vec<_>>());
    }
    fleet
}

/// Moves the times that retention goes by, so that no record has expired.
fn as_of_today(word: &str) -> String {
    let Ok(Value::Object(mut record)) = word.parse() else { return word.to_owned() };
    let now = UNIX_EPOCH.elapsed().expect("the clock is set").as_millis() as u64;
    for key in ["started_at", "ended_at", "expires_at"] {
        if let Some(then) = record.get(key).and_then(Value::as_u64) {
            record[key] = (then + now - FROZEN_UNIX_MS).into();
        }
    }
    Value::Object(record).to_string()
}

#[test]
fn its_campaign_can_be_fetched_and_its_spool_is_delivered() {
    let fleet = restore();
    let (desk, _coordinator) = (&fleet.desk, fleet.coordinator(""));
    assert_same_answers(desk, "fleet-answers.json");
    let before: Value = fleet.desk.json("status --json")["campaigns"][0].take();
    let id = text(&before["id"]);
    fleet.finish(id);
    let builds = desk.path(&format!("artifacts/v1/campaigns/{id}/results"));
    let build = builds.read_dir().unwrap().next().unwrap().unwrap().path();
    assert!(files(&desk.path(id)) == files(&build));

    let (spooled, delivered) = (fleet.spool("lost"), desk.traces(id));
    let _host = fleet.host("lost", 1, "");
    look_until("the report is built again", || {
        (count(&fleet.status(id)["steps"]) > count(&before["steps"])).then_some(())
    });
    desk.run(&format!("fetch {id} --out again")).expect(0, &[]);
    let (mut traces, lost) = (desk.traces("again"), &spooled[0]);
    let found = traces.remove(lost.header.shard as usize);
    assert_eq!(found.records, lost.records);
    assert!(delivered.iter().any(|it| it.records == traces[0].records));
}

#[test]
fn a_newer_artifact_store_or_spool_is_refused() {
    let fleet = restore();
    fleet.desk.write("artifacts/v1/format", "99\n");
    let coordinator =
        format!("coordinator --listen 127.0.0.1:{} --artifacts artifacts", fleet.port);
    fleet.desk.run(&coordinator).expect(3, &["format 99", "upgrade"]);
    fleet.desk.write("state/lost/spool/format-99", "");
    fleet.desk.run("host --name lost --sim mines.json").expect(2, &["format 99", "upgrade"]);
}
