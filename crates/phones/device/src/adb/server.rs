//! Requests to the adb server itself, and the framing that all requests share.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use tapswarm_core::{Cause, Serial};
use tapswarm_phone::{Attached, Connection, PhoneError};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::process::Command;
use tokio::sync::OnceCell;
use tokio::time::timeout;

use super::{ServerAddress, listing};

/// Covers starting a server, and its ten seconds for reaching a network device.
const SERVER_DEADLINE: Duration = Duration::from_secs(20);

pub(crate) trait Duplex: AsyncRead + AsyncWrite + Send + Sync + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Sync + Unpin> Duplex for T {}
pub(crate) type Stream = Box<dyn Duplex>;

#[derive(Debug)]
pub(crate) struct Server {
    address: ServerAddress,
    /// The outcome of the one attempt to start a server; absent where none may be started.
    start: Option<OnceCell<Result<(), String>>>,
}

impl Server {
    pub fn new(address: ServerAddress, may_start: bool) -> Self {
        Self { start: (may_start && address.is_local()).then(OnceCell::new), address }
    }

    pub fn address(&self) -> &ServerAddress {
        &self.address
    }

    pub async fn devices(&self) -> Result<Vec<Attached>, PhoneError> {
        Ok(listing::parse(&self.query("host:devices").await?))
    }

    pub async fn connection(&self, serial: &Serial) -> Result<Option<Connection>, PhoneError> {
        let devices = self.devices().await?;
        Ok(devices
            .into_iter()
            .find(|device| device.serial == *serial)
            .map(|device| device.connection))
    }

    /// Has the server dial a `host:port` serial afresh; other serials cannot be dialled.
    pub async fn redial(&self, serial: &Serial) -> Result<(), PhoneError> {
        if !listing::is_network(serial) {
            return Ok(());
        }
        match self.connection(serial).await? {
            // Dialling again would take the prompt off the phone's screen.
            Some(Connection::Unusable(reason)) if reason == listing::UNAUTHORIZED => return Ok(()),
            // A dead connection stays listed for a minute or more, and counts as connected.
            Some(_) => drop(self.query(&format!("host:disconnect:{serial}")).await),
            None => {}
        }
        // The server reports a failure to connect as a successful answer.
        let answer = self.query(&format!("host:connect:{serial}")).await?;
        if answer.contains("connected to") || self.connection(serial).await?.is_some() {
            return Ok(());
        }
        Err(PhoneError::gone(format!(
            "{}; check that the phone is on and listens on that port",
            answer.trim()
        )))
    }

    async fn query(&self, service: &str) -> Result<String, PhoneError> {
        let exchange = async {
            let mut stream = self.dial().await?;
            let answer = async {
                request(&mut stream, service).await?;
                let text = read_text(&mut stream).await?;
                // The server closes first, as for `adb` itself. Version 29 can abort when both ends
                // of a `host:connect` close at the same moment.
                drop(stream.read_u8().await);
                io::Result::Ok(text)
            };
            answer.await.map_err(|error| self.unreachable(&format!("failed ({error})")))
        };
        let late = |_| Err(self.unreachable("does not answer"));
        timeout(SERVER_DEADLINE, exchange).await.unwrap_or_else(late)
    }

    fn unreachable(&self, how: &str) -> PhoneError {
        PhoneError::gone(format!(
            "the adb server at {} {how}; run `adb kill-server`, then `adb start-server`",
            self.address
        ))
    }

    /// The caller sets the deadline.
    pub(super) async fn dial(&self) -> Result<Stream, PhoneError> {
        let mut dialled = self.connect().await;
        let mut advice = "start one with `adb start-server`";
        if let (Err(_), Some(start)) = (&dialled, &self.start) {
            match start.get_or_init(|| self.start_server()).await {
                Ok(()) => dialled = self.connect().await,
                Err(reason) => advice = reason,
            }
        }
        dialled.map_err(|error| {
            PhoneError::gone(Cause::new(
                format!("no adb server at {}: {error}; {advice}", self.address),
                error,
            ))
        })
    }

    async fn connect(&self) -> io::Result<Stream> {
        match &self.address {
            ServerAddress::Tcp { host, port } => {
                let stream = TcpStream::connect((host.as_str(), *port)).await?;
                stream.set_nodelay(true)?;
                Ok(Box::new(stream))
            }
            #[cfg(unix)]
            ServerAddress::Unix(path) => Ok(Box::new(tokio::net::UnixStream::connect(path).await?)),
            #[cfg(not(unix))]
            ServerAddress::Unix(_) => Err(io::ErrorKind::Unsupported.into()),
        }
    }

    async fn start_server(&self) -> Result<(), String> {
        let mut command = Command::new("adb");
        command.args(["-L", &self.address.socket_spec(), "start-server"]).kill_on_drop(true);
        // The server would inherit a pipe and hold it open.
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        match command.status().await {
            Ok(status) if status.success() => Ok(()),
            Ok(_) => Err("`adb start-server` failed; run it to see why".to_owned()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err("install Android's platform tools and put `adb` on PATH".to_owned())
            }
            Err(error) => Err(format!("`adb` does not run ({error}); install it again")),
        }
    }
}

/// Asks for a service. The server's refusal becomes the error's text.
pub(super) async fn request(stream: &mut Stream, service: &str) -> io::Result<()> {
    let length = u16::try_from(service.len()).map_err(io::Error::other)?;
    stream.write_all(format!("{length:04x}{service}").as_bytes()).await?;
    let mut status = [0; 4];
    stream.read_exact(&mut status).await?;
    match &status {
        b"OKAY" => Ok(()),
        b"FAIL" => Err(io::Error::other(read_text(stream).await?)),
        _ => Err(not_adb()),
    }
}

async fn read_text(stream: &mut Stream) -> io::Result<String> {
    let mut digits = [0; 4];
    stream.read_exact(&mut digits).await?;
    let length = u16::from_str_radix(&String::from_utf8_lossy(&digits), 16);
    let mut text = vec![0; length.map_err(|_| not_adb())?.into()];
    stream.read_exact(&mut text).await?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

pub(super) fn not_adb() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the answer is not in adb's protocol")
}

#[cfg(test)]
mod tests {
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_query_leaves_closing_to_the_server() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = ServerAddress::tcp("127.0.0.1", listener.local_addr().unwrap().port());
        let serve = async {
            let (mut stream, _) = listener.accept().await.unwrap();
            stream.read_exact(&mut [0; b"000chost:version".len()]).await.unwrap();
            stream.write_all(b"OKAY00040029").await.unwrap();
            let hang_up = timeout(Duration::from_millis(200), stream.read_u8()).await;
            assert!(hang_up.is_err(), "the client closed first");
        };
        let server = Server::new(address, false);
        assert_eq!(tokio::join!(server.query("host:version"), serve).0.unwrap(), "0029");
    }
}
