//! Starts a fleet's processes, and asks after them through the client.

use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};
use tapswarm_api::{Access, Connection, Transport};
use tapswarm_testkit::{Process, RedisServer, free_port, wait_until};
use tokio::runtime::Runtime;
use tonic::Status;

use crate::support::{Desk, SHOP, Trace, traces_under};

/// Each look starts a process, so looks are kept from crowding out the fleet.
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
const MINES: usize = 96;

/// Every command of its desk goes to its Redis and its coordinators.
pub struct Fleet {
    pub desk: Desk,
    pub redis: RedisServer,
    /// Where the first coordinator listens.
    pub port: u16,
}

impl Fleet {
    /// Only Redis runs so far. The desk also holds `mines.json`.
    pub fn new() -> Self {
        Self::at(Desk::new())
    }

    pub fn at(mut desk: Desk) -> Self {
        let (redis, port) = (RedisServer::start(), free_port());
        desk.export("TAPSWARM_REDIS", redis.url());
        desk.export("TAPSWARM_COORDINATOR", format!("127.0.0.1:{port}"));
        desk.export("TAPSWARM_STATE_DIR", "state");
        desk.write("mines.json", minefield().to_string());
        Self { desk, redis, port }
    }

    pub fn coordinator(&self, flags: &str) -> Process {
        self.coordinator_on(self.port, flags)
    }

    pub fn coordinator_on(&self, port: u16, flags: &str) -> Process {
        let usual = format!("coordinator --listen 127.0.0.1:{port} --artifacts artifacts");
        let mut process = self.desk.spawn(&format!("{usual} {flags}"));
        wait_for_words(&mut process, "listening on");
        process
    }

    /// Its phones run `mines.json`, and its name is also its label.
    pub fn host(&self, name: &str, phones: usize, flags: &str) -> Process {
        self.host_of(name, phones, &format!("--sim mines.json {flags}"))
    }

    /// `flags` say what kind of phones it has.
    pub fn host_of(&self, name: &str, phones: usize, flags: &str) -> Process {
        let usual = format!("host --name {name} --label {name}");
        let process = self.desk.spawn(&format!("{usual} --phones {phones} {flags}"));
        self.wait_for_phones(name, |it| {
            it.len() == phones && it.iter().all(|phone| phone["state"] != "offline")
        });
        process
    }

    /// Returns the campaign's id.
    pub fn submit(&self, flags: &str) -> String {
        let campaign = self.desk.json(&format!("{} --json", submission(flags)));
        campaign["id"].as_str().expect("a campaign has an id").to_owned()
    }

    pub fn status(&self, id: &str) -> Value {
        self.desk.json(&format!("status {id} --json"))
    }

    pub fn phones(&self, host: &str) -> Vec<Value> {
        list(&self.desk.json(&format!("devices {host} --json"))["devices"]).to_vec()
    }

    pub fn wait_for(&self, id: &str, what: &str, is_true: impl Fn(&Value) -> bool) -> Value {
        look_until(what, || {
            let status = self.status(id);
            let is_reached = is_true(&status);
            assert!(is_reached || status["phase"] != "finished", "never {what}: {status}");
            is_reached.then_some(status)
        })
    }

    pub fn wait_for_leases(&self, id: &str, leased: u64) -> Value {
        self.wait_for(id, &format!("{leased} phones are leased"), |it| {
            it["phones"]["leased"] == leased
        })
    }

    pub fn wait_for_phones(&self, host: &str, is_true: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        let what = format!("the phones of {host} change");
        look_until(&what, || Some(self.phones(host)).filter(|phones| is_true(phones)))
    }

    pub fn wait_for_states(&self, host: &str, states: &[&str]) -> Vec<Value> {
        self.wait_for_phones(host, |phones| phones.iter().map(|it| &it["state"]).eq(states))
    }

    /// Waits for the campaign's end, and downloads its results into a folder named after it.
    pub fn finish(&self, id: &str) -> Value {
        let status = self.wait_for(id, "the campaign finishes", |it| it["phase"] == "finished");
        self.desk.run(&format!("fetch {id} --out {id}")).expect(0, &["report.html"]);
        status
    }

    /// The traces on a host's own disk.
    pub fn spool(&self, host: &str) -> Vec<Trace> {
        traces_under(&self.desk.path("state").join(host))
    }

    /// One call on the first coordinator, as another program would make it.
    pub fn call<T>(
        &self,
        token: Option<&str>,
        call: impl AsyncFnOnce(Transport) -> Result<T, Status>,
    ) -> Result<T, Status> {
        let urls = vec![format!("127.0.0.1:{}", self.port)];
        let access = Access { urls, token: token.map(str::to_owned), authority: None };
        Runtime::new().expect("a runtime").block_on(async {
            let connection = Connection::new(&access).expect("the URL is valid");
            connection.call(Duration::from_secs(60), |it| call(it)).await
        })
    }
}

pub fn submission(flags: &str) -> String {
    format!("submit --sim mines.json --strategy fastbot --throttle 40ms --screenshots 0 {flags}")
}

pub fn look_until<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let mut found = None;
    wait_until(what, || {
        found = look();
        if found.is_none() {
            sleep(BETWEEN_LOOKS);
        }
        found.is_some()
    });
    found.expect("it was found")
}

pub fn wait_for_words(process: &mut Process, words: &str) {
    wait_until(&format!("it says {words:?}"), || {
        let has_exited = process.exit_status().is_some();
        let has_said = process.output().contains(words);
        assert!(has_said || !has_exited, "it exited without saying {words:?}");
        has_said
    });
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().expect("a list")
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

/// One screen, on which each button has a crash of its own. Phones that share a graph keep
/// finding crashes that no other phone has seen, so a lost one shows.
fn minefield() -> Value {
    let (mut buttons, mut edges, mut crashes) = (String::new(), Vec::new(), json!({}));
    for mine in 0..MINES {
        let name = String::from_iter([mine / 26, mine % 26].map(|it| char::from(b'a' + it as u8)));
        let (left, top) = (mine % 8 * 135, 100 + mine / 8 * 140);
        let (right, bottom) = (left + 135, top + 140);
        buttons += &format!(
            r#"<node class="android.widget.Button" package="{SHOP}" resource-id="{SHOP}:id/{name}" clickable="true" enabled="true" bounds="[{left},{top}][{right},{bottom}]"/>"#
        );
        let to = [format!("@crash:{name}")];
        edges.push(json!({"on": "tap", "bounds": [left, top, right, bottom], "to": to}));
        crashes[&name] = json!({
            "kind": "java", "error": "java.lang.IllegalStateException",
            "frames": [format!("{SHOP}.Field.{name}(Field.java:7)")],
        });
    }
    let xml = format!(
        r#"<hierarchy rotation="0"><node class="android.widget.FrameLayout" package="{SHOP}" bounds="[0,0][1080,1920]">{buttons}</node></hierarchy>"#
    );
    let activity = format!("{SHOP}.Field");
    json!({
        "format": 1, "package": SHOP, "width": 1080, "height": 1920, "launch": ["Field"],
        "activities": [activity], "crashes": crashes,
        "screens": [{"id": "Field", "activity": activity, "xml": [xml], "edges": edges}],
    })
}
