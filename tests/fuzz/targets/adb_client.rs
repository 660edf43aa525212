//! One byte that picks a request, then what the adb server answers on every connection.

#![no_main]

#[expect(dead_code, unused_imports, reason = "it is compiled here without the rest of its crate")]
#[path = "../../../crates/phones/device/src/adb/mod.rs"]
mod adb;

use std::fs;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use adb::{Device, QUICK, Server, ServerAddress, ShellCommand};
use tokio::io::AsyncWriteExt;
use tokio::net::UnixListener;
use tokio::runtime::{Builder, Runtime};

const PULL_LIMIT: usize = 64;
/// The server accepts the phone's serial, and then the service.
const ACCEPTED: &[u8] = b"OKAYOKAY";

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_all().build().unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&request, answer)) = input.split_first() else { return };
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("adb");
    RUNTIME.block_on(async {
        let listener = UnixListener::bind(&socket).unwrap();
        let server = Arc::new(Server::new(ServerAddress::Unix(socket), false));
        let file = folder.path().join("file");
        tokio::select! {
            biased;
            () = ask(server, request, answer, &file) => {}
            () = serve(listener, answer) => {}
        }
    });
});

async fn serve(listener: UnixListener, answer: &[u8]) {
    loop {
        let (mut client, _) = listener.accept().await.unwrap();
        // The client may hang up at any time.
        let _ = client.write_all(answer).await;
        let _ = client.shutdown().await;
        let _ = tokio::io::copy(&mut client, &mut tokio::io::sink()).await;
    }
}

/// A request may fail. One that succeeds must have been told so.
async fn ask(server: Arc<Server>, request: u8, answer: &[u8], file: &Path) {
    let phone = Device::new(Arc::clone(&server), "phone:5555".parse().unwrap());
    let reply = answer.strip_prefix(ACCEPTED);
    match request {
        b'l' => {
            let Ok(devices) = server.devices().await else { return };
            assert!(answer.starts_with(b"OKAY"));
            assert!(devices.is_sorted_by(|a, b| a.serial < b.serial));
        }
        b'c' => assert!(phone.redial().await.is_err() || answer.starts_with(b"OKAY")),
        b'x' => {
            let script = ShellCommand::new("id", &[]);
            let Ok(output) = phone.run("running", &script, QUICK).await else { return };
            let mark = reply.unwrap().strip_prefix(&output.0[..]).unwrap();
            assert_eq!(mark.trim_ascii_end(), b":tapswarm-end");
            assert!(!output.excerpt().contains(char::is_control));
        }
        b's' => {
            fs::write(file, "content").unwrap();
            let is_stored = reply.is_some_and(|it| it.len() >= 8 && it.starts_with(b"OKAY"));
            assert_eq!(phone.push(file, "/sdcard/a").await.is_ok(), is_stored);
        }
        b'r' => {
            let pulled = phone.pull("/sdcard/a", file, PULL_LIMIT).await;
            let expected = reply.and_then(unframed).filter(|it| it.len() <= PULL_LIMIT);
            assert_eq!(pulled.ok().map(|_| fs::read(file).unwrap()), expected);
        }
        _ => {}
    }
}

/// A second reading of the `sync:` service's packets.
fn unframed(mut packets: &[u8]) -> Option<Vec<u8>> {
    let mut content = Vec::new();
    while let Some(packet) = packets.strip_prefix(b"DATA") {
        let (length, rest) = packet.split_first_chunk()?;
        let (data, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        content.extend(data);
        packets = rest;
    }
    (packets.len() >= 8 && packets.starts_with(b"DONE")).then_some(content)
}
