//! The webhook, against a receiver on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;
use std::time::Duration;

use ring::hmac;
use serde_json::Value;

use super::harness::{Fleet, list, text};
use crate::support::small_shop;

const SECRET: &str = "a-secret-for-the-webhook";
const SUBMIT: &str = "submit --sim mines.json --steps 30 --throttle 5ms --screenshots 0 --wait";

/// Answers each request with the next status, or not at all for 0. It passes on the bodies that are
/// rightly signed.
fn receiver(statuses: Vec<u16>) -> (String, Receiver<Option<Value>>) {
    let (listener, (sender, bodies)) =
        (TcpListener::bind("127.0.0.1:0").expect("a port"), sync_channel(16));
    let address = listener.local_addr().expect("an address");
    thread::spawn(move || {
        let mut unanswered = Vec::new();
        for (status, stream) in statuses.into_iter().zip(listener.incoming().flatten()) {
            let mut reader = BufReader::new(stream);
            let head: Vec<_> = reader
                .by_ref()
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let header = |name| {
                head.iter().find_map(|line| line.strip_prefix(name)).expect("the header is there")
            };
            let mut body = vec![0; header("content-length: ").parse().expect("a length")];
            reader.read_exact(&mut body).expect("a whole body");
            let signed = [header("x-tapswarm-timestamp: ").as_bytes(), b".", &body].concat();
            let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, SECRET.as_bytes()), &signed);
            let hex = String::from_iter(tag.as_ref().iter().map(|byte| format!("{byte:02x}")));
            match status {
                0 => unanswered.push(reader),
                _ => write!(
                    reader.get_mut(),
                    "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"
                )
                .expect("it listens"),
            }
            let body = serde_json::from_slice(&body).ok();
            let _ = sender.send(body.filter(|_| header("x-tapswarm-signature: sha256=") == hex));
        }
    });
    (format!("--webhook-url http://{address}/hidden-path --webhook-secret {SECRET}"), bodies)
}

#[test]
fn a_signed_notice_outlasts_a_silent_receiver_a_restart_and_a_refusal_and_holds_nothing_up() {
    let (fleet, (flags, bodies)) = (Fleet::new(), receiver(vec![0, 503, 200, 200]));
    let next =
        || bodies.recv_timeout(Duration::from_secs(120)).unwrap().expect("it is rightly signed");
    fleet.desk.write("mines.json", small_shop().replace("Cart.java", "<!here>"));
    let (first, _host) = (fleet.coordinator(&flags), fleet.host("a", 1, ""));
    fleet.desk.run(&format!("{SUBMIT} --build one")).expect(1, &["report.html"]);
    let notice = next();
    assert!(
        text(&notice["text"]).contains("New: `java.lang.IllegalStateException")
            && !text(&notice["text"]).contains('<'),
        "{notice}"
    );
    assert_eq!((list(&notice["new"]).len(), text(&notice["campaign"]["build"])), (1, "one"));

    drop(first);
    let second = fleet.coordinator(&flags);
    assert_eq!([next(), next()], [notice.clone(), notice]);
    fleet.desk.run(&format!("{SUBMIT} --build two")).expect(1, &["known: "]);
    let notice = next();
    assert_eq!((list(&notice["new"]).len(), text(&notice["campaign"]["build"])), (0, "two"));
    assert!(second.output().contains("503") && !second.output().contains("hidden-path"));
}

#[test]
fn a_webhook_needs_a_url_and_a_strong_secret() {
    let desk = crate::support::Desk::new();
    let start = |flags: &str| desk.run(&format!("coordinator {flags}"));
    start("--webhook-url http://127.0.0.1:1").expect(2, &["--webhook-secret"]);
    start("--webhook-url http://127.0.0.1:1 --webhook-secret short").expect(2, &["16 characters"]);
    start(&format!("--webhook-url ftp://127.0.0.1 --webhook-secret {SECRET}"))
        .expect(2, &["http://"]);
}
