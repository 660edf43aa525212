//! Fleet campaigns with strategy `mubot`.

use tapswarm_core::trace::{Advice, EndReason, Record};
use tapswarm_testkit::{KafkaBroker, onnxruntime};

use super::rig::write_bundle;
use crate::fleet::harness::{Fleet, look_until, text, wait_for_words};
use crate::support::{Trace, count, small_shop};

const PHONES: usize = 4;

fn submit(fleet: &Fleet, flags: &str) -> String {
    let usual = "submit --sim mines.json --strategy mubot --throttle 50ms --screenshots 0 --json";
    text(&fleet.desk.json(&format!("{usual} {flags}"))["id"]).to_owned()
}

fn fleet() -> Fleet {
    let fleet = Fleet::new();
    fleet.desk.write("mines.json", small_shop().replace("@crash:pay", "Home"));
    fleet
}

fn advice(trace: &Trace) -> Vec<Advice> {
    trace.steps().filter_map(|step| step.advice).collect()
}

/// Waits until each phone has had `wanted` ten times in a row, all of them from now on.
fn wait_for_all(fleet: &Fleet, wanted: Advice) {
    let now = || fleet.spool("a").iter().map(advice).collect::<Vec<_>>();
    let before = look_until("every phone explores", || Some(now()).filter(|it| it.len() == PHONES));
    look_until(&format!("each phone's advice is {wanted:?}"), || {
        let has_had =
            |(now, before): (&Vec<_>, &Vec<_>)| now[before.len()..].ends_with(&[wanted; 10]);
        now().iter().zip(&before).all(has_had).then_some(())
    });
}

#[test]
fn a_killed_worker_and_a_restarted_broker_cost_advice_and_no_phone() {
    let (mut broker, mut fleet) = (KafkaBroker::start(), fleet());
    fleet.desk.export("TAPSWARM_KAFKA", broker.address());
    fleet.desk.export("TAPSWARM_ONNXRUNTIME", onnxruntime().display());
    // A host offers its phones although Kafka is away, and finds it later.
    broker.kill();
    let (_coordinator, host) = (fleet.coordinator(""), fleet.host("a", PHONES, ""));
    assert!(host.output().contains("cannot reach Kafka at 127.0.0.1"));
    broker.restart();
    let [mut doomed, mut survivor] = [(); 2].map(|()| fleet.desk.spawn("inference"));
    wait_for_words(&mut doomed, "reading 6 partitions");
    wait_for_words(&mut survivor, "reading 6 partitions");
    let id = submit(&fleet, &format!("--phones {PHONES} --duration 20m"));
    wait_for_all(&fleet, Advice::Given);

    let said = survivor.output().len();
    drop(doomed);
    let has_taken_over = || survivor.output()[said..].contains("reading 12 partitions");
    look_until("the other worker takes over", || has_taken_over().then_some(()));
    wait_for_all(&fleet, Advice::Given);
    broker.kill();
    wait_for_all(&fleet, Advice::Missed);
    broker.restart();
    wait_for_all(&fleet, Advice::Given);

    fleet.desk.run(&format!("cancel {id}")).expect(0, &[]);
    fleet.finish(&id);
    let traces = fleet.desk.traces(&id);
    assert_eq!(traces.len(), PHONES, "a phone was replaced");
    for trace in &traces {
        let Some(Record::End(end)) = trace.records.last() else { panic!("a trace has no end") };
        assert_eq!(end.reason, EndReason::Interrupted, "{}", end.detail);
    }
    let all: Vec<_> = traces.iter().flat_map(advice).collect();
    let missed = all.iter().filter(|&&advice| advice == Advice::Missed).count();
    let model = &fleet.desk.report(&id)["model"];
    assert_eq!(count(&model["decisions"]), all.len() as u64);
    assert_eq!(count(&model["without_model"]), missed as u64);
}

#[test]
fn a_host_without_kafka_runs_the_model_itself() {
    let fleet = fleet();
    write_bundle(&fleet.desk, "own.zip", ("version", "shop-3".into()), "");
    let (_coordinator, _host) = (fleet.coordinator(""), fleet.host("a", 1, "--bundle own.zip"));
    let id = submit(&fleet, "--model shop-3 --steps 40");
    fleet.finish(&id);
    let model = &fleet.desk.report(&id)["model"];
    assert!(count(&model["decisions"]) > 0 && model["without_model"] == 0, "{model}");
    assert_eq!(model["versions"][0], "shop-3");
}
