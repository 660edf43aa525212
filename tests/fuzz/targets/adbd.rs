//! What a host sends to a simulated phone, which reaches its shell, its files and its agent.
//!
//! A part's first letter makes a packet of the rest: `H` greets, `O` opens a stream, and `W` and
//! `C` write to the latest and close it. Any other part goes on the wire as it is.

#![no_main]

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use tapswarm_adbd::RackOptions;
use tapswarm_adbd::fuzzing::Phones;
use tapswarm_simulator::AppModel;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};
use tokio::runtime::Builder;

const HEADER_BYTES: usize = 24;
const MAX_PARTS: usize = 12;
/// A script may loop for ever, so the phone gets only so many turns after each part.
const TURNS: usize = 8;

static PHONES: LazyLock<Phones> = LazyLock::new(|| {
    let model = AppModel::from_json(include_bytes!("../../../apps/bank.json")).unwrap();
    Phones::new(Arc::new(model), RackOptions::default())
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let runtime = Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    let (near, far) = duplex(1 << 20);
    runtime.spawn(PHONES.serve(far));
    let mut host = Host { wire: near, unread: Vec::new(), stream: 0, is_greeted: false };
    runtime.block_on(async {
        for (number, part) in tapswarm_fuzz::parts(input).take(MAX_PARTS).enumerate() {
            host.send(part).await;
            for _ in 0..TURNS {
                tokio::time::advance(Duration::from_millis(500)).await;
                host.receive().await;
            }
            assert!(host.is_greeted || number > 0 || !part.starts_with(b"H"));
        }
    });
});

struct Host {
    wire: DuplexStream,
    unread: Vec<u8>,
    /// The phone's id of the latest stream.
    stream: u32,
    is_greeted: bool,
}

impl Host {
    async fn send(&mut self, part: &[u8]) {
        let bytes = match part.split_first() {
            Some((b'H', banner)) => packet(b"CNXN", [0x0100_0001, 4096], banner),
            Some((b'O', service)) => packet(b"OPEN", [1, 0], service),
            Some((b'W', data)) => packet(b"WRTE", [1, self.stream], data),
            Some((b'C', _)) => packet(b"CLSE", [1, self.stream], &[]),
            _ => part.to_vec(),
        };
        // The phone hangs up on nonsense.
        let _ = self.wire.write_all(&bytes).await;
    }

    /// Whatever it was sent, the phone greets first, and sends only sound packets.
    async fn receive(&mut self) {
        self.unread.reserve(8 << 10);
        tokio::select! {
            biased;
            _ = self.wire.read_buf(&mut self.unread) => {}
            () = async {} => {}
        }
        while let Some(header) = self.unread.first_chunk::<HEADER_BYTES>() {
            let words = header.as_chunks::<4>().0;
            let [from, to, length] = [1, 2, 3].map(|at| u32::from_le_bytes(words[at]));
            let (command, end) = (words[0], HEADER_BYTES + length as usize);
            let Some(payload) = self.unread.get(HEADER_BYTES..end) else { return };
            assert_eq!(self.unread[..end], packet(&command, [from, to], payload));
            assert_eq!(&command == b"CNXN", !self.is_greeted);
            self.unread.drain(..end);
            match &command {
                b"CNXN" => self.is_greeted = true,
                b"OKAY" => self.stream = self.stream.max(from),
                b"WRTE" => drop(self.wire.write_all(&packet(b"OKAY", [to, from], &[])).await),
                _ => assert_eq!(&command, b"CLSE"),
            }
        }
    }
}

fn packet(command: &[u8; 4], [first, second]: [u32; 2], payload: &[u8]) -> Vec<u8> {
    let (command, sum) = (u32::from_le_bytes(*command), payload.iter().map(|&it| u32::from(it)));
    let header = [command, first, second, payload.len() as u32, sum.sum(), !command];
    [header.map(u32::to_le_bytes).as_flattened(), payload].concat()
}
