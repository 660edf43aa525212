//! The agent's HTTP and its life, where the Python client does not look.

use serde_json::json;

use super::console::{Console, START_AGENT};
use super::fixture::assert_has;

#[test]
fn a_connection_serves_requests_until_it_is_closed() {
    let console = Console::with_agent();
    let ping = "GET /ping HTTP/1.1\r\n\r\n";
    let last = "GET /none HTTP/1.1\r\nConnection: close\r\n\r\n";
    let responses = console.http(&[ping, ping, last, ping].concat());
    assert_eq!(responses.matches("\r\n\r\npong").count(), 2);
    assert!(responses.ends_with("Not Found!!!"));
    for bad in
        ["\x01\r\n\r\n", "POST / HTTP/1.1\r\nContent-Length: 99999999\r\n\r\n", &"G".repeat(9000)]
    {
        assert_has(&console.http(bad), "400 Bad Request");
    }
    assert_eq!(console.post("application/json", "{")["error"]["code"], -32700);
}

#[test]
fn a_body_without_a_charset_is_read_as_ascii() {
    let console = Console::with_agent();
    let request = json!({"id": 1, "method": "setClipboard", "params": [null, "é"]}).to_string();
    for (kind, kept) in
        [("application/json", "\u{fffd}\u{fffd}"), ("application/json; charset=utf-8", "é")]
    {
        console.post(kind, &request);
        assert_eq!(console.call("getClipboard", json!([]))["result"], kept);
    }
}

#[test]
fn one_agent_holds_ui_automation_until_it_is_stopped() {
    let stops: [fn(&Console) -> String; 3] = [
        |console| console.http("GET /stop HTTP/1.1\r\n\r\n"),
        |console| console.text("kill -9 $(pidof app_process)"),
        |console| console.text("pkill -f com.wetest.uia2"),
    ];
    for stop in stops {
        let console = Console::with_agent();
        assert_has(&console.text(START_AGENT), "already registered!");
        assert_eq!(console.run("uiautomator dump"), ("Killed \n".into(), 137));
        assert_eq!(stop(&console), "");
        assert_has(&console.dump(), "Open list");
    }
}

#[test]
fn pkill_ends_a_waiting_shell_whose_command_line_matches() {
    let console = Console::new(33);
    assert_eq!(console.run("pkill -f wetest; echo alive"), (String::new(), 143));
    assert_eq!(console.text("pkill -f '[w]etest'; echo alive"), "alive\n");
}
