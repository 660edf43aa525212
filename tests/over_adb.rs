//! `tapswarm run` through a real adb server, on the phones of `tapswarm sim`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;
use tapswarm_core::trace::{IncidentKind, Record};
use tapswarm_testkit::{AdbServer, Process, corpus, free_ports, wait_until};

use crate::support::{Desk, Finished, SHOP, count, shop, small_shop};

/// Simulated phones that an adb server of their own has connected to.
pub struct Lab {
    pub adb: AdbServer,
    pub serials: Vec<String>,
    pub racks: Vec<Process>,
}

impl Lab {
    pub fn new(desk: &Desk, phones: u16, arguments: &str) -> Self {
        let mut lab = Self { adb: AdbServer::start(), serials: Vec::new(), racks: Vec::new() };
        lab.add(desk, phones, arguments);
        lab
    }

    pub fn add(&mut self, desk: &Desk, phones: u16, arguments: &str) {
        let first = free_ports(phones);
        let rack = desk.spawn(&format!("sim {arguments} --phones {phones} --port {first}"));
        wait_until("the rack listens", || rack.output().contains("serving"));
        self.serials.extend((first..first + phones).map(|port| self.adb.connect(port)));
        self.racks.push(rack);
    }

    pub fn run(&self, desk: &Desk, arguments: &str) -> Finished {
        let usual = "run --strategy fastbot --throttle 0s --out out";
        self.command(desk, &format!("{usual} {arguments}"))
    }

    pub fn command(&self, desk: &Desk, arguments: &str) -> Finished {
        Finished::of(self.spawn(desk, arguments))
    }

    pub fn spawn(&self, desk: &Desk, arguments: &str) -> Process {
        Process::spawn(self.adb.configure(&mut desk.command(arguments)))
    }

    pub fn serial_flags(&self) -> String {
        self.serials.iter().map(|serial| format!("--serial {serial} ")).collect()
    }
}

fn drivers(desk: &Desk) -> BTreeSet<String> {
    let records = desk.traces("out").into_iter().flat_map(|trace| trace.records);
    let driver = |record| if let Record::Ready(ready) = record { Some(ready.driver) } else { None };
    records.filter_map(driver).collect()
}

fn incidents(desk: &Desk, kind: IncidentKind) -> usize {
    let records = desk.traces("out").into_iter().flat_map(|trace| trace.records);
    records.filter(|record| matches!(record, Record::Incident(it) if it.kind == kind)).count()
}

/// A phone leaves up to four steps unspent when it would need a launch.
#[track_caller]
fn assert_budgets_spent(report: &Value, phones: u64, steps: u64) {
    assert!(count(&report["steps"]) >= phones * (steps - 4), "{}", report["phones"]);
}

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn four_phones_explore_a_recorded_app_with_each_driver() {
    let desk = Desk::new();
    fs::copy(corpus().join("apps/weibo.json.xz"), desk.path("weibo.json.xz")).unwrap();
    let lab = Lab::new(&desk, 4, "weibo.json.xz");
    for driver in ["agent", "shell"] {
        let flags = format!("--driver {driver} --steps 60 --seed 1 --screenshots 0");
        lab.run(&desk, &format!("{} {flags}", lab.serial_flags())).expect(0, &[]);
        let report = desk.report("out");
        assert_eq!((desk.traces("out").len(), drivers(&desk)), (4, [driver.to_owned()].into()));
        assert_budgets_spent(&report, 4, 60);
        assert!(count(&report["simulator"]["screens_seen"]) >= 8, "{}", report["simulator"]);
        assert!(count(&report["activities"]["visited"]) >= 3, "{}", report["activities"]);
    }
}

#[test]
fn planted_crashes_are_found_while_phones_drop_out_with_the_agent() {
    find_planted_crashes_while_phones_drop_out("agent");
}

#[test]
fn planted_crashes_are_found_while_phones_drop_out_with_shell_commands() {
    find_planted_crashes_while_phones_drop_out("shell");
}

/// Independent phones take the same steps however the machine schedules them.
fn find_planted_crashes_while_phones_drop_out(driver: &str) {
    let desk = Desk::new();
    let lab = Lab::new(&desk, 4, "synthetic.json.xz --fault drop=0.003 --seed 1");
    let flags = format!("--driver {driver} --mode independent --steps 400 --seed 2");
    lab.run(&desk, &format!("{} {flags} --screenshots 0", lab.serial_flags())).expect(1, &[]);
    let report = desk.report("out");
    let reported = report["crashes"].as_array().expect("a list").len() as u64;
    assert_eq!(reported, count(&report["simulator"]["crashes_triggered"]));
    assert_budgets_spent(&report, 4, 400);
    assert!(incidents(&desk, IncidentKind::PhoneReturned) > 0);
}

#[test]
fn an_apk_is_explored_through_every_passing_fault_with_the_default_driver() {
    install_and_explore_through_every_passing_fault("auto");
}

#[test]
fn an_apk_is_explored_through_every_passing_fault_with_shell_commands() {
    install_and_explore_through_every_passing_fault("shell");
}

fn install_and_explore_through_every_passing_fault(driver: &str) {
    let desk = Desk::new();
    desk.write("shop.json", small_shop());
    let faults = [
        "idle-state",
        "null-root",
        "stale-dump",
        "silent-dump",
        "empty-dump",
        "reordered-dump",
        "null-screenshot",
        "crash-dialog",
        "agent-death",
        "agent-disconnect",
        "lock",
        "shade",
        "permission-dialog",
        "other-crash",
        "app-death",
        "save-password",
        "credential-sheet",
        "full-screen-notice",
        "photo-picker",
        "file-picker",
    ];
    let flags: String = faults.iter().map(|fault| format!("--fault {fault}=0.05 ")).collect();
    let lab =
        Lab::new(&desk, 2, &format!("shop.json --not-installed --write-apk shop.apk {flags}"));
    lab.run(&desk, &format!("--package {SHOP} --steps 50")).expect(3, &["not installed"]);
    lab.run(&desk, &format!("--apk shop.apk --steps 150 --seed 1 --driver {driver}"))
        .expect(1, &["1 distinct crash"]);
    let report = desk.report("out");
    assert_budgets_spent(&report, 2, 150);
    assert_eq!(count(&report["activities"]["total"]), 3);
    assert!(incidents(&desk, IncidentKind::DumpFailed) > 0);
    assert!(incidents(&desk, IncidentKind::ScreenLocked) > 0);
}

#[test]
fn shell_commands_take_over_and_a_missing_phone_is_only_a_warning() {
    let desk = Desk::new();
    desk.write("fixed.json", shop("Home").to_string());
    let lab = Lab::new(&desk, 1, "fixed.json --fault no-agent");
    lab.run(
        &desk,
        &format!("{} --serial UNPLUGGED --steps 20 --screenshots 0", lab.serial_flags()),
    )
    .expect(0, &["starting without UNPLUGGED"]);
    assert_eq!(drivers(&desk), ["shell".to_owned()].into());
}

#[test]
fn phones_that_cannot_be_used_exit_3() {
    let desk = Desk::new();
    let mut command = desk.command("run --package a.b");
    let empty = AdbServer::start();
    Finished::of(Process::spawn(empty.configure(&mut command))).expect(3, &["adb sees no phone"]);
    for (fault, words) in [("unauthorized", "USB debugging"), ("no-injection", "input")] {
        let lab = Lab::new(&desk, 1, &format!("shop.json --fault {fault}"));
        lab.run(&desk, &format!("--package {SHOP} --steps 50 --screenshots 0")).expect(3, &[words]);
    }
}
