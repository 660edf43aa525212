//! A real S3 server: SeaweedFS.

use std::process::Command;

use tempfile::{TempDir, TempPath};

use crate::paths::installed;
use crate::{Process, free_port, tool, wait_until};

const LOGIN: [(&str, &str); 2] =
    [("AWS_ACCESS_KEY_ID", "tapswarm"), ("AWS_SECRET_ACCESS_KEY", "a-secret-for-tests")];
const PARTS: [&str; 4] = ["master", "volume", "filer", "s3"];

pub struct S3Server {
    port: u16,
    /// No flag moves these into the folder.
    _sockets: Vec<TempPath>,
    _process: Process,
    _folder: TempDir,
}

impl S3Server {
    pub fn with_bucket(bucket: &str) -> Self {
        let (folder, ports) =
            (TempDir::new().expect("a temporary folder"), PARTS.map(|_| free_port()));
        let mut weed = Command::new(installed("deploy/bin/weed"));
        weed.args([
            "server",
            "-s3",
            "-dir=.",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-s3.ip.bind=127.0.0.1",
        ]);
        weed.args(["-s3.port.iceberg=0", "-master.telemetry=false", "-master.peers=none"]);
        weed.args([
            "-master.volumeSizeLimitMB=64",
            "-volume.max=32",
            "-volume.minFreeSpace=100MiB",
        ]);
        weed.args(["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]);
        let mut sockets = Vec::new();
        for (part, port) in PARTS.iter().zip(ports) {
            let grpc = free_port();
            weed.args([format!("-{part}.port={port}"), format!("-{part}.port.grpc={grpc}")]);
            sockets
                .extend(TempPath::try_from_path(format!("/tmp/seaweedfs-{part}-grpc-{grpc}.sock")));
        }
        let process = Process::spawn(weed.envs(LOGIN).current_dir(&folder));
        let [_, _, filer, port] = ports;
        let answers = |method: &str, url: String| {
            let mut curl = Command::new(tool("curl"));
            curl.args(["--fail", "--noproxy", "*", "--max-time", "30", "--request", method, &url]);
            curl.output().expect("curl runs").status.success()
        };
        wait_until("S3 answers", || answers("GET", format!("http://127.0.0.1:{port}/healthz")));
        assert!(answers("POST", format!("http://127.0.0.1:{filer}/buckets/{bucket}/")));
        Self { port, _sockets: sockets, _process: process, _folder: folder }
    }

    /// What a client needs in its environment.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let endpoint = format!("http://127.0.0.1:{}", self.port);
        let plain =
            LOGIN.into_iter().chain([("AWS_ALLOW_HTTP", "true"), ("AWS_ENDPOINT", &endpoint)]);
        plain.map(|(name, value)| (name, value.to_owned())).collect()
    }
}
