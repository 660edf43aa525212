"""The real servers that a production release is given, on loopback and behind logins."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import requests

from tests.rig.paths import ROOT, TOOLS
from tests.rig.process import Process, free_port, wait_until
from tests.rig.servers import KAFKA_READY, REDIS_READY, kafka_command, redis_command

from .tools import DEPLOY_TOOLS, TAPSWARM, run

APP = ROOT / "apps/synthetic-200.json.xz"


@dataclass(frozen=True)
class Certificates:
    authority: Path
    certificate: Path
    key: Path


def certificates(folder):
    """An authority, and a certificate from it for 127.0.0.1."""

    def issue(name, *flags):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        files = ["-keyout", folder / f"{name}.key", "-out", folder / f"{name}.pem"]
        request = ["req", "-x509", "-config", "/dev/null", "-subj", f"/CN={name}", "-days", 2]
        run(TOOLS / "openssl", *request, *key, *files, *flags)

    issue("ca", "-addext", "basicConstraints=critical,CA:TRUE", "-addext", "keyUsage=keyCertSign")
    signer = ["-CA", folder / "ca.pem", "-CAkey", folder / "ca.key"]
    issue("server", *signer, "-addext", "subjectAltName=IP:127.0.0.1")
    return Certificates(folder / "ca.pem", folder / "server.pem", folder / "server.key")


def secure_redis(folder, stack, tls):
    """With the users of docs/fleet/redis.md. Returns its address."""
    users = re.findall(r"^user .*", (ROOT / "docs/fleet/redis.md").read_text(), re.MULTILINE)
    port = free_port()
    flags = redis_command(folder / "redis", 0, *users)
    flags += ["--tls-port", port, "--tls-auth-clients", "no"]
    flags += ["--tls-cert-file", tls.certificate, "--tls-key-file", tls.key]
    server = Process(folder / "redis.log", *flags)
    stack.enter_context(server).wait_for(REDIS_READY)
    return f"127.0.0.1:{port}"


def secure_kafka(folder, stack, tls, user, password):
    """With TLS and SCRAM. Returns its address, and a function that waits for it."""
    port, secure = free_port(), free_port()
    store = folder / "kafka.pem"
    store.write_text(tls.key.read_text() + tls.certificate.read_text())
    module = "org.apache.kafka.common.security.scram.ScramLoginModule"
    command = kafka_command(
        folder / "kafka",
        port,
        f"listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,PROXIED{secure}:SASL_SSL",
        f"listener.name.proxied{secure}.scram-sha-512.sasl.jaas.config={module} required;",
        "sasl.enabled.mechanisms=SCRAM-SHA-512",
        "ssl.keystore.type=PEM",
        f"ssl.keystore.location={store}",
        behind_proxies={secure: secure},
    )
    login = f"SCRAM-SHA-512=[name={user},password={password}]"
    broker = stack.enter_context(Process(folder / "kafka.log", *command, "--add-scram", login))
    return f"127.0.0.1:{secure}", lambda: broker.wait_for(KAFKA_READY)


def s3_policy():
    """That of docs/fleet/kubernetes.md, with the statement that it adds for SeaweedFS."""
    blocks = re.findall(
        r"```json\n(.*?)```", (ROOT / "docs/fleet/kubernetes.md").read_text(), re.DOTALL
    )
    policy, statement = map(json.loads, blocks)
    policy["Statement"].append(statement)
    return json.dumps(policy)


class S3:
    """SeaweedFS, with one account. Its filer shows what is stored without going through S3."""

    def __init__(self, folder, stack, tls=None):
        self.keys = {"AWS_ACCESS_KEY_ID": "tapswarm", "AWS_SECRET_ACCESS_KEY": "s3/secret+key"}
        login = dict(zip(("accessKey", "secretKey"), self.keys.values(), strict=True))
        account = {"name": "fleet", "credentials": [login], "policyNames": ["least"]}
        config = {"identities": [account], "policies": [{"name": "least", "content": s3_policy()}]}
        (folder / "s3").mkdir()
        (folder / "s3.json").write_text(json.dumps(config))
        ports = {part: free_port() for part in ("master", "volume", "filer", "s3")}
        flags = [f"-{part}.port={port}" for part, port in ports.items()]
        for part in ports:
            flags.append(f"-{part}.port.grpc={(port := free_port())}")
            # No flag moves these.
            stack.callback(Path(f"/tmp/seaweedfs-{part}-grpc-{port}.sock").unlink, missing_ok=True)
        flags += [f"-{part}.localSocket={folder}/{part}.sock" for part in ("filer", "s3")]
        flags += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1"]
        flags += ["-s3", f"-s3.config={folder}/s3.json", "-s3.port.iceberg=0", f"-dir={folder}/s3"]
        flags += ["-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=64"]
        flags += ["-volume.max=32", "-volume.minFreeSpace=100MiB"]
        # With its IAM API on, it ignores the policies of that file.
        flags.append("-s3.iam=false")
        if tls:
            flags += [f"-s3.cert.file={tls.certificate}", f"-s3.key.file={tls.key}"]
        server = Process(folder / "s3.log", DEPLOY_TOOLS / "weed", "server", *flags)
        self.server = stack.enter_context(server)
        self.address = f"127.0.0.1:{ports['s3']}"
        self.endpoint = f"{'https' if tls else 'http'}://{self.address}"
        self.authority = tls and str(tls.authority)
        self.filer = f"http://127.0.0.1:{ports['filer']}/buckets"

    def make_bucket(self, name):
        self.server.wait_for("Start Seaweed S3 API Server")
        requests.post(f"{self.filer}/{name}/", timeout=30).raise_for_status()
        wait_until("S3 answers", lambda: answers(f"{self.endpoint}/healthz", verify=self.authority))

    def files(self, folder):
        """The size of each file under `folder`, by its path in it."""
        headers = {"Accept": "application/json"}
        answer = requests.get(f"{self.filer}/{folder}/?limit=10000", headers=headers, timeout=30)
        found = {}
        for entry in (answer.status_code != 404 and answer.json()["Entries"]) or []:
            name = entry["FullPath"].rsplit("/", 1)[1]
            if entry["Mode"] >> 31:
                inner = self.files(f"{folder}/{name}")
                found |= {f"{name}/{path}": size for path, size in inner.items()}
            else:
                found[name] = entry["FileSize"]
        return found

    def read(self, path):
        answer = requests.get(f"{self.filer}/{path}", timeout=30)
        answer.raise_for_status()
        return answer.content


def network_phone(folder, stack):
    """A simulated phone for an adb server to dial. Returns its serial, and the app's APK."""
    port, apk = free_port(), folder / "app.apk"
    flags = [f"--port={port}", "--not-installed", f"--write-apk={apk}"]
    phone = stack.enter_context(Process(folder / "phone.log", TAPSWARM, "sim", APP, *flags))
    phone.wait_for(str(port))
    return f"127.0.0.1:{port}", apk


def answers(url, **options):
    try:
        return requests.get(url, timeout=30, **options).ok
    except OSError:
        return False
