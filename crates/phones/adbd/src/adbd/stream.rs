//! One stream between a host and a service. Each end sends a packet, then waits for its OKAY.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex, split};
use tokio::sync::{Notify, mpsc};

use super::message::Message;
use super::shell_service::ShellService;
use super::sync_service;
use crate::agent;
use crate::android::{Device, DeviceState, ExitWatch};

const BUFFER_BYTES: usize = 64 << 10;
/// For a service to take in what the host sent just before it closed the stream.
const LAST_WORDS: Duration = Duration::from_millis(1);

pub(super) enum Service {
    Shell(ShellService),
    Sync,
    Agent(ExitWatch),
}

impl Service {
    /// Absent for what the phone refuses, such as a port on which nothing listens.
    pub fn named(name: &str, device: &Device) -> Option<Self> {
        let (kind, argument) = name.split_once(':')?;
        match kind {
            "sync" => Some(Self::Sync),
            "tcp" => device.agent_on(argument.parse().ok()?).map(Self::Agent),
            _ => ShellService::named(kind, argument, device.api_level()).map(Self::Shell),
        }
    }

    async fn run(self, socket: DuplexStream, phone: DeviceState) -> io::Result<()> {
        match self {
            Self::Shell(service) => service.run(socket, phone).await,
            Self::Sync => sync_service::run(socket, &phone).await,
            Self::Agent(lifeline) => tokio::select! {
                biased;
                () = lifeline.ended() => Ok(()),
                ended = agent::serve(socket, &phone) => ended,
            },
        }
    }
}

/// The connection's handle on a stream. Dropping it ends the stream.
pub(super) struct Route {
    inbox: mpsc::Sender<Vec<u8>>,
    acknowledged: Arc<Notify>,
}

impl Route {
    pub fn deliver(&self, payload: Vec<u8>) -> io::Result<()> {
        match self.inbox.try_send(payload) {
            Err(mpsc::error::TrySendError::Full(_)) => {
                Err(io::Error::other("the host writes without waiting for OKAY"))
            }
            _ => Ok(()),
        }
    }

    pub fn acknowledge(&self) {
        self.acknowledged.notify_one();
    }
}

pub(super) struct Stream {
    /// The phone's, then the host's.
    ids: [u32; 2],
    max_payload: usize,
    outbox: mpsc::Sender<Message>,
    inbox: mpsc::Receiver<Vec<u8>>,
    acknowledged: Arc<Notify>,
}

impl Stream {
    pub fn new(ids: [u32; 2], max_payload: usize, outbox: mpsc::Sender<Message>) -> (Route, Self) {
        let (sender, inbox) = mpsc::channel(4);
        let acknowledged = Arc::new(Notify::new());
        let route = Route { inbox: sender, acknowledged: Arc::clone(&acknowledged) };
        (route, Self { ids, max_payload, outbox, inbox, acknowledged })
    }

    /// Returns the phone's id of the stream.
    pub async fn run(self, service: Service, phone: DeviceState) -> u32 {
        let Self { ids, max_payload, outbox, mut inbox, acknowledged } = self;
        let (near, far) = duplex(BUFFER_BYTES);
        let (mut from_service, mut to_service) = split(near);
        // A send fails only when the connection is gone, which ends this task too.
        let send = |command, payload: &[u8]| outbox.send(Message::new(command, ids, payload));
        let outward = async {
            let mut buffer = vec![0; max_payload.min(BUFFER_BYTES)];
            while let Ok(length @ 1..) = from_service.read(&mut buffer).await {
                let _ = send(b"WRTE", &buffer[..length]).await;
                acknowledged.notified().await;
            }
        };
        let inward = async {
            while let Some(payload) = inbox.recv().await {
                // A service that has ended may still have output on its way.
                let _ = to_service.write_all(&payload).await;
                let _ = send(b"OKAY", &[]).await;
            }
            let _ = to_service.shutdown().await;
            tokio::time::sleep(LAST_WORDS).await;
        };
        tokio::select! {
            biased;
            _ = async { tokio::join!(service.run(far, phone), outward) } => {}
            () = inward => {}
        }
        let _ = send(b"CLSE", &[]).await;
        ids[0]
    }
}
