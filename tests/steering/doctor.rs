//! `tapswarm doctor`, on phones with faults and on real services.

use tapswarm_testkit::{Process, RedisServer, free_port};

use crate::over_adb::Lab;
use crate::support::{Desk, Finished};

fn on_a_phone(faults: &str) -> Finished {
    let desk = Desk::new();
    let lab = Lab::new(&desk, 1, &format!("shop.json {faults}"));
    Finished::of(Process::spawn(lab.adb.configure(&mut desk.command("doctor"))))
}

#[test]
fn each_fault_of_a_phone_is_named_with_its_fix() {
    on_a_phone("").expect(0, &["ok      agent", "ok      dump", "ok      input", "ok      log"]);
    on_a_phone("--fault no-injection=1").expect(3, &["FAILED  input", "Security settings"]);
    on_a_phone("--fault already-registered=1").expect(3, &["FAILED  dump", "UiAutomation"]);
}

#[test]
fn services_are_checked_where_the_settings_name_them() {
    let (desk, redis) = (Desk::new(), RedisServer::start());
    desk.write(
        "fleet.toml",
        format!("[coordinator]\nredis = '{}'\nartifacts = 'store'", redis.url()),
    );
    desk.run("doctor --no-phones --config fleet.toml")
        .expect(0, &["ok      redis", "ok      artifacts", "ok      model"]);
    let broken = format!(
        "--redis redis://127.0.0.1:{} --artifacts shop.json/store --bundle shop.json",
        free_port()
    );
    desk.run(&format!("doctor --no-phones {broken}"))
        .expect(3, &["FAILED  redis", "FAILED  artifacts", "FAILED  model"]);
}
