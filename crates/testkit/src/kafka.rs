//! A real Apache Kafka broker of a test's own.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::{Certificates, Process, free_ports, project_root, wait_until};

/// Has an open listener, and one that takes SASL over TLS.
pub struct KafkaBroker {
    port: u16,
    pub certificates: Certificates,
    /// Declared before `folder`, so that it ends before its files go.
    process: Option<Process>,
    folder: TempDir,
}

impl KafkaBroker {
    /// Good for PLAIN and SCRAM-SHA-512.
    pub const USER: &str = "tapswarm";
    pub const PASSWORD: &str = "open-sesame";

    pub fn start() -> Self {
        let (port, certificates) = (free_ports(3), Certificates::new());
        let folder = TempDir::new().expect("a temporary folder");
        let store = folder.path().join("store.pem");
        let pems = [&certificates.key, &certificates.certificate]
            .map(|it| fs::read(it).expect("readable"));
        fs::write(&store, pems.concat()).expect("the folder is writable");
        let (controller, secure, store) = (port + 1, port + 2, store.display());
        let (user, password) = (Self::USER, Self::PASSWORD);
        let modules = "org.apache.kafka.common.security";
        let settings = format!(
            "listeners=PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller},SASL_SSL://127.0.0.1:{secure}
            sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
            listener.name.sasl_ssl.plain.sasl.jaas.config={modules}.plain.PlainLoginModule required user_{user}=\"{password}\";
            listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config={modules}.scram.ScramLoginModule required;
            ssl.keystore.type=PEM
            ssl.keystore.location={store}"
        );
        fs::write(folder.path().join("extra.properties"), settings)
            .expect("the folder is writable");
        let mut broker = Self { port, certificates, process: None, folder };
        broker.restart();
        broker
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub fn secure_address(&self) -> String {
        format!("127.0.0.1:{}", self.port + 2)
    }

    /// As `kill -9` does.
    pub fn kill(&mut self) {
        self.process = None;
    }

    /// Kills the broker, and starts another on the same ports and files.
    pub fn restart(&mut self) {
        self.kill();
        let login = format!("SCRAM-SHA-512=[name={},password={}]", Self::USER, Self::PASSWORD);
        let mut command = Command::new(project_root().join("scripts/kafka.sh"));
        command.arg(self.folder.path()).args([&self.port.to_string(), "--add-scram", &login]);
        let process = self.process.insert(Process::spawn(&mut command));
        wait_until("Kafka is ready", || {
            assert_eq!(process.exit_status(), None, "Kafka has exited");
            process.output().contains("Kafka Server started")
        });
    }

    /// Restarts the broker with no topics and no groups.
    pub fn restart_empty(&mut self) {
        self.kill();
        fs::remove_dir_all(self.folder.path().join("data")).expect("the folder is writable");
        self.restart();
    }
}
