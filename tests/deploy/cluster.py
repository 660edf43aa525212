"""A real kube-apiserver with etcd, on loopback. It has no nodes or controllers."""

import json
import secrets
from pathlib import Path

import requests
import yaml

from tests.rig.process import Process, free_port, wait_until

from .chart import CHART, RELEASE, helm, parse
from .servers import answers, certificates
from .tools import DEPLOY_TOOLS

# The operators' kinds, with the schemas of the fields that the chart uses.
DEFINITIONS = Path(__file__).with_name("operator_kinds.yaml")


class Cluster:
    def __init__(self, folder, stack):
        client, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        flags = [f"--data-dir={folder}/etcd", f"--initial-cluster=default={peer}"]
        flags += [f"--listen-client-urls={client}", f"--advertise-client-urls={client}"]
        flags += [f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"]
        stack.enter_context(Process(folder / "etcd.log", DEPLOY_TOOLS / "etcd", *flags))

        tls, token, port = certificates(folder), secrets.token_hex(16), free_port()
        (folder / "tokens.csv").write_text(f"{token},tester,1,system:masters\n")
        settings = {
            "etcd-servers": client,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "secure-port": port,
            "endpoint-reconciler-type": "none",
            "tls-cert-file": tls.certificate,
            "tls-private-key-file": tls.key,
            "token-auth-file": folder / "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": "tests",
            "service-account-key-file": tls.certificate,
            "service-account-signing-key-file": tls.key,
            "service-cluster-ip-range": "10.96.0.0/24",
            "allow-privileged": "true",
        }
        flags = [f"--{name}={value}" for name, value in settings.items()]
        server = Process(folder / "apiserver.log", DEPLOY_TOOLS / "kube-apiserver", *flags)
        stack.enter_context(server).wait_for("Serving securely")
        self.url, self.authority = f"https://127.0.0.1:{port}", str(tls.authority)
        self.login = {"Authorization": f"Bearer {token}"}
        self.wait_for("/readyz")

        self.kubeconfig = folder / "kubeconfig"
        cluster = {"server": self.url, "certificate-authority": self.authority}
        config = {
            "clusters": [{"name": "it", "cluster": cluster}],
            "users": [{"name": "it", "user": {"token": token}}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
            "current-context": "it",
        }
        self.kubeconfig.touch(0o600)
        self.kubeconfig.write_text(json.dumps(config))
        for definition in parse(DEFINITIONS.read_text()):
            self.apply(definition)
            spec = definition["spec"]
            self.wait_for(
                f"/apis/{spec['group']}/{spec['versions'][0]['name']}/{spec['names']['plural']}"
            )

    def wait_for(self, path):
        options = {"headers": self.login, "verify": self.authority}
        wait_until(f"{path} answers", lambda: answers(self.url + path, **options))

    def request(self, method, path, text=None):
        headers = self.login | ({"Content-Type": "application/apply-patch+yaml"} if text else {})
        return requests.request(
            method,
            self.url + path,
            data=text and text.encode(),
            headers=headers,
            verify=self.authority,
            timeout=60,
        )

    def path(self, it):
        group = "/api/v1" if it["apiVersion"] == "v1" else f"/apis/{it['apiVersion']}"
        answer = self.request("GET", group)
        assert answer.ok, answer.text
        kinds = answer.json()["resources"]
        plural = next(kind["name"] for kind in kinds if kind["kind"] == it["kind"])
        namespace = it["metadata"].get("namespace")
        scope = f"/namespaces/{namespace}" if namespace else ""
        return f"{group}{scope}/{plural}/{it['metadata']['name']}"

    def live(self, it):
        answer = self.request("GET", self.path(it))
        return answer.json() if answer.ok else None

    def offer(self, text, query="&dryRun=All"):
        """The server's answer to one YAML document, whose unknown or repeated fields it refuses."""
        options = "?fieldManager=tests&force=true&fieldValidation=Strict"
        return self.request("PATCH", self.path(yaml.safe_load(text)) + options + query, text)

    def apply(self, it):
        answer = self.offer(json.dumps(it), query="")
        assert answer.ok, answer.text

    def set_status(self, it, **status):
        """As a controller would."""
        patch = json.dumps({key: it[key] for key in ("apiVersion", "kind")} | {"status": status})
        answer = self.request("PATCH", f"{self.path(it)}/status?fieldManager=tests", patch)
        assert answer.ok, answer.text

    def add_namespace(self, name, security):
        labels = {"pod-security.kubernetes.io/enforce": security}
        self.apply(core("Namespace", {"name": name, "labels": labels}))
        self.apply(core("ServiceAccount", {"name": "default", "namespace": name}))

    def offer_pod(self, namespace, template):
        metadata = template["metadata"] | {"name": "pod", "namespace": namespace}
        return self.offer(json.dumps(core("Pod", metadata, spec=template["spec"])))

    def helm(self, namespace, *arguments, **options):
        where = [f"--kubeconfig={self.kubeconfig}", f"--namespace={namespace}"]
        return helm(*arguments, *where, **options)

    def deploy(self, verb, namespace, examples, values=None):
        """Installs or upgrades, and returns the release's manifest."""
        arguments = [verb, RELEASE, CHART, "--output=json"]
        printed = self.helm(namespace, *arguments, examples=examples, values=values)
        return json.loads(printed)["manifest"]


def core(kind, metadata, **rest):
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata, **rest}
