//! Accepts hosts, greets them, and routes their packets to streams.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::message::{MAX_PAYLOAD, Message};
use super::stream::{Route, Service, Stream};
use crate::android::{DeviceState, Link};

const VERSION: u32 = 0x0100_0001;
const AUTH_TOKEN: u32 = 1;
const AUTH_PUBLIC_KEY: u32 = 3;
/// What the oldest hosts take.
const MIN_PAYLOAD: u32 = 4096;
const MAX_HOSTS: usize = 16;
const MAX_STREAMS: usize = 256;
const GREETING_PATIENCE: Duration = Duration::from_secs(30);
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

pub(crate) async fn listen(listener: TcpListener, phone: DeviceState) {
    let mut hosts = JoinSet::new();
    loop {
        let accepted = listener.accept().await;
        while hosts.try_join_next().is_some() {}
        match accepted {
            Ok((socket, _)) if hosts.len() < MAX_HOSTS => {
                hosts.spawn(serve_socket(socket, Arc::clone(&phone)));
            }
            Ok(_) => {}
            Err(error) => {
                tracing::warn!(%error, "a simulated phone cannot accept a connection");
                sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

async fn serve_socket(socket: TcpStream, phone: DeviceState) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let (reader, writer) = socket.into_split();
    serve(reader, writer, phone).await
}

pub(crate) async fn serve(
    reader: impl AsyncRead + Unpin,
    mut writer: impl AsyncWrite + Unpin,
    phone: DeviceState,
) -> io::Result<()> {
    let (outbox, mut outgoing) = mpsc::channel::<Message>(8);
    let link = phone.lock().link.clone();
    // Keeping the host waiting, as opposed to refusing it, brings the phone back when the outage
    // ends: the adb server would try again only every ten seconds.
    link.plugged_in().await;
    let cut = link.next_cut();
    let writing = async {
        while let Some(message) = outgoing.recv().await {
            link.responsive().await;
            writer.write_all(&message.encode()).await?;
        }
        Ok(())
    };
    let connection = Connection { reader: BufReader::new(reader), outbox, phone, link: &link };
    tokio::select! {
        biased;
        () = cut => Ok(()),
        ended = writing => ended,
        ended = connection.run() => ended,
    }
}

struct Connection<'c, R> {
    reader: BufReader<R>,
    outbox: mpsc::Sender<Message>,
    phone: DeviceState,
    link: &'c Link,
}

impl<R: AsyncRead + Unpin> Connection<'_, R> {
    async fn send(&self, message: Message) -> io::Result<()> {
        self.outbox.send(message).await.map_err(io::Error::other)
    }

    async fn run(mut self) -> io::Result<()> {
        let max_payload = self.greet().await? as usize;
        let mut routes: HashMap<u32, Route> = HashMap::new();
        let mut streams = JoinSet::new();
        let mut last_id = 0_u32;
        loop {
            let Message { command, arguments: [remote, local], payload } =
                Message::read(&mut self.reader).await?;
            self.link.responsive().await;
            while let Some(Ok(ended)) = streams.try_join_next() {
                routes.remove(&ended);
            }
            match (&command, routes.get(&local)) {
                (b"OPEN", _) => {
                    let name = String::from_utf8_lossy(&payload);
                    let service = Service::named(name.trim_end_matches('\0'), &self.phone.lock());
                    let Some(service) = service.filter(|_| routes.len() < MAX_STREAMS) else {
                        self.send(Message::new(b"CLSE", [0, remote], [])).await?;
                        continue;
                    };
                    last_id = last_id.wrapping_add(1).max(1);
                    let ids = [last_id, remote];
                    self.send(Message::new(b"OKAY", ids, [])).await?;
                    let (route, stream) = Stream::new(ids, max_payload, self.outbox.clone());
                    routes.insert(last_id, route);
                    streams.spawn(stream.run(service, Arc::clone(&self.phone)));
                }
                (b"WRTE", Some(route)) => route.deliver(payload)?,
                (b"OKAY", Some(route)) => route.acknowledge(),
                (b"CLSE", Some(_)) => drop(routes.remove(&local)),
                // The stream has just closed, or the packet is of no concern to a device.
                _ => {}
            }
        }
    }

    /// Returns the largest payload that both ends take.
    async fn greet(&mut self) -> io::Result<u32> {
        let hello = timeout(GREETING_PATIENCE, Message::read(&mut self.reader)).await??;
        if &hello.command != b"CNXN" {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let [version, max_payload] = hello.arguments;
        // Every signature gets a new token, until the host offers its key. Then the phone would
        // be asking its user.
        while !self.link.is_trusting() {
            self.send(Message::new(b"AUTH", [AUTH_TOKEN, 0], [0x5a; 20])).await?;
            if Message::read(&mut self.reader).await?.arguments[0] == AUTH_PUBLIC_KEY {
                tokio::select! {
                    () = self.link.trusting() => {}
                    _ = Message::read(&mut self.reader) => return Err(io::ErrorKind::BrokenPipe.into()),
                }
            }
        }
        let max_payload = max_payload.clamp(MIN_PAYLOAD, MAX_PAYLOAD);
        let banner = self.phone.lock().banner();
        self.send(Message::new(b"CNXN", [version.min(VERSION), max_payload], banner)).await?;
        Ok(max_payload)
    }
}
