//! A stand-in for an adb server and its phone, for releases and vendors that the simulator does
//! not play. It answers each command with a canned text.

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use tapswarm_phone::{Phone, Rack};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::AdbRack;

/// An answer that ends the stream in the middle of the output.
pub const CUT: &str = "(cut)";

const DEFAULTS: [(&str, &str); 9] = [
    ("getprop", "[ro.build.version.sdk]: [34]\n[ro.product.cpu.abi]: [x86]\n"),
    ("wm size", "Physical size: 1080x1920\n"),
    ("date", "1700000000.000\n"),
    ("pm ", "Success\n"),
    ("pm install-create", "Success: created install session [417]\n"),
    ("pm path", "package:/data/app/notes/base.apk\n"),
    ("am start", "Starting: Intent { }\nStatus: ok\n"),
    ("cat", "<hierarchy/>"),
    ("dumpsys activity", "ResumedActivity: ActivityRecord{1 u0 org.example.notes/.Icon t1}\n"),
];

#[derive(Default)]
struct State {
    /// By a command's start. The last that matches counts, and it gives its texts in turn.
    answers: Vec<(&'static str, Vec<String>)>,
    commands: Vec<String>,
    /// What any file pulled from the phone holds.
    file: Option<Vec<u8>>,
}

pub struct Scripted {
    rack: AdbRack,
    state: Arc<Mutex<State>>,
    _server: JoinSet<()>,
}

impl Scripted {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let rack = AdbRack::at(listener.local_addr().unwrap(), None);
        let state = Arc::new(Mutex::new(State::default()));
        let (shared, mut server) = (state.clone(), JoinSet::new());
        server.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(serve(stream, shared.clone()));
            }
        });
        let scripted = Self { rack, state, _server: server };
        DEFAULTS.iter().for_each(|(command, text)| scripted.answer(command, &[text]));
        scripted
    }

    /// The last text is repeated.
    pub fn answer(&self, command: &'static str, texts: &[&str]) {
        self.state.lock().answers.push((command, texts.iter().map(|it| (*it).into()).collect()));
    }

    pub fn hold_file(&self, bytes: Vec<u8>) {
        self.state.lock().file = Some(bytes);
    }

    pub fn ran(&self, start: &str) -> Vec<String> {
        self.state.lock().commands.iter().filter(|it| it.starts_with(start)).cloned().collect()
    }

    pub async fn phone(&self) -> Box<dyn Phone> {
        self.rack.open(&"phone".parse().unwrap()).await.unwrap()
    }
}

impl State {
    fn run(&mut self, script: &str) -> String {
        let mut output = String::new();
        for command in script.split("; ").map(|command| command.trim_end_matches(" 2>&1")) {
            self.commands.push(command.to_owned());
            let answer = self.answers.iter_mut().rfind(|(start, _)| command.starts_with(start));
            match answer.map(|(_, texts)| texts) {
                Some(texts) if texts[0] == CUT => break,
                Some(texts) if texts.len() > 1 => output += &texts.remove(0),
                Some(texts) => output += &texts[0],
                None => output += command.strip_prefix("echo ").unwrap_or_default(),
            }
        }
        output
    }
}

async fn serve(mut stream: TcpStream, state: Arc<Mutex<State>>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    assert_eq!(accept_request(&mut stream).await?, "host:transport:phone");
    let service = accept_request(&mut stream).await?;
    let (kind, script) = service.split_once(':').unwrap();
    if kind == "sync" {
        let file = state.lock().file.clone();
        return serve_sync(stream, file).await;
    }
    let output = state.lock().run(script);
    stream.write_all(output.as_bytes()).await?;
    if kind == "shell" {
        stream.read_u8().await?;
    }
    Ok(())
}

async fn accept_request(stream: &mut TcpStream) -> io::Result<String> {
    let length = usize::from_str_radix(&read_text(stream, 4).await?, 16).unwrap();
    let request = read_text(stream, length).await?;
    stream.write_all(b"OKAY").await?;
    Ok(request)
}

async fn read_text(stream: &mut TcpStream, length: usize) -> io::Result<String> {
    let mut bytes = vec![0; length];
    stream.read_exact(&mut bytes).await?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

async fn serve_sync(mut stream: TcpStream, file: Option<Vec<u8>>) -> io::Result<()> {
    let packet = |id: &[u8], data: &[u8]| [id, &(data.len() as u32).to_le_bytes(), data].concat();
    loop {
        let (id, length) = (read_text(&mut stream, 4).await?, stream.read_u32_le().await?);
        if id == "DONE" {
            return stream.write_all(&packet(b"OKAY", b"")).await;
        }
        read_text(&mut stream, length as usize).await?;
        if id == "RECV" {
            let answer = match &file {
                Some(bytes) => [packet(b"DATA", bytes), packet(b"DONE", b"")].concat(),
                None => packet(b"FAIL", b"Permission denied"),
            };
            return stream.write_all(&answer).await;
        }
    }
}
