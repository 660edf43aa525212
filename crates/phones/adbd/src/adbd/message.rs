//! adb's packets: six little-endian words, then a payload.

use std::io;

use tokio::io::{AsyncRead, AsyncReadExt};

pub(super) const MAX_PAYLOAD: u32 = 1 << 20;

pub(super) type Command = [u8; 4];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Message {
    pub command: Command,
    pub arguments: [u32; 2],
    pub payload: Vec<u8>,
}

impl Message {
    pub fn new(command: &Command, arguments: [u32; 2], payload: impl Into<Vec<u8>>) -> Self {
        Self { command: *command, arguments, payload: payload.into() }
    }

    pub async fn read(wire: &mut (impl AsyncRead + Unpin)) -> io::Result<Self> {
        let mut words = [0; 6];
        for word in &mut words {
            *word = wire.read_u32_le().await?;
        }
        let [command, first, second, length, _checksum, magic] = words;
        if magic != !command || length > MAX_PAYLOAD {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "not an adb packet"));
        }
        let mut payload = vec![0; length as usize];
        wire.read_exact(&mut payload).await?;
        Ok(Self { command: command.to_le_bytes(), arguments: [first, second], payload })
    }

    /// Hosts since 2017 ignore the checksum, and older ones insist on it.
    pub fn encode(&self) -> Vec<u8> {
        let (command, [first, second]) = (u32::from_le_bytes(self.command), self.arguments);
        let checksum = self.payload.iter().map(|&byte| u32::from(byte)).sum();
        let header = [command, first, second, self.payload.len() as u32, checksum, !command];
        [header.map(u32::to_le_bytes).as_flattened(), &self.payload].concat()
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::tests::seeded_cases;

    proptest! {
        #![proptest_config(seeded_cases(300))]

        #[test]
        fn packets_come_back_in_order_and_a_cut_one_never_does(
            parts in vec((any::<Command>(), any::<[u32; 2]>(), vec(any::<u8>(), 0..40)), 1..5),
            cut in 1..=24_usize,
        ) {
            let sent: Vec<_> =
                parts.into_iter().map(|(command, ids, payload)| Message::new(&command, ids, payload)).collect();
            let bytes: Vec<_> = sent.iter().flat_map(Message::encode).collect();
            for (mut wire, whole) in [(&bytes[..], sent.len()), (&bytes[..bytes.len() - cut], sent.len() - 1)] {
                let read: Vec<_> = std::iter::from_fn(|| Message::read(&mut wire).now_or_never()?.ok()).collect();
                prop_assert_eq!(&read[..], &sent[..whole]);
            }
        }
    }

    #[tokio::test]
    async fn a_packet_with_a_wrong_magic_or_too_long_a_payload_is_refused() {
        let message = Message::new(b"WRTE", [1, 2], "ab");
        let good = message.encode();
        assert_eq!(good, b"WRTE\x01\0\0\0\x02\0\0\0\x02\0\0\0\xc3\0\0\0\xa8\xad\xab\xbaab");
        assert_eq!(Message::read(&mut &*good).await.unwrap(), message);
        for spoiled in [15, 20] {
            let mut bad = good.clone();
            bad[spoiled] ^= 1;
            let error = Message::read(&mut &*bad).await.unwrap_err();
            assert_eq!(error.kind(), io::ErrorKind::InvalidData);
        }
    }
}
