"""Does a kubelet's part for rendered workloads: volumes, variables, start order and probes."""

import base64
import json
import os
import re
import socket
from collections import defaultdict

import requests

from tests.rig.process import free_port, wait_until

from . import image
from .chart import NAMESPACE, WORKLOADS, containers, of_kind, selects
from .sandbox import Container


class Release:
    def __init__(self, folder, stack, objects, secrets=None, addresses=None):
        """`secrets` are the user's, and `addresses` maps the outside ones to servers here."""
        self.folder, self.stack, self.objects = folder, stack, objects
        self.secrets = dict(secrets or {})
        for it in of_kind(objects, "Secret"):
            data = {key: base64.b64decode(value).decode() for key, value in it["data"].items()}
            self.secrets[it["metadata"]["name"]] = data
        self.configs = {it["metadata"]["name"]: it["data"] for it in of_kind(objects, "ConfigMap")}
        self.pods = {}
        for workload in of_kind(objects, *WORKLOADS):
            for number in range(workload["spec"].get("replicas", 1)):
                name = f"{workload['metadata']['name']}-{number}"
                self.pods[name] = Pod(self, name, workload["spec"]["template"])
        self.moves = {"0.0.0.0": "127.0.0.1", **image.lay_out(folder / "image")}
        self.moves |= addresses or {}
        for service in of_kind(objects, "Service"):
            for port in service["spec"]["ports"]:
                address = f"{service['metadata']['name']}.{NAMESPACE}.svc:{port['port']}"
                first, *_ = self.behind(service, port)
                self.moves[address] = first.address(port["targetPort"])

    def behind(self, service, port):
        pods = (it for it in self.pods.values() if port["targetPort"] in it.port_numbers)
        return [it for it in pods if selects(service["spec"]["selector"], it.template)]

    def start(self, *parts):
        """Starts the pods whose names begin so, and waits until they are ready."""
        pods = [self.pod(part).start() for part in parts]
        for pod in pods:
            wait_until(f"{pod.name} is ready", lambda pod=pod: pod.passes("readinessProbe"))

    def pod(self, part):
        return next(it for name, it in self.pods.items() if name.startswith(f"tapswarm-{part}"))


class Pod:
    def __init__(self, release, name, template):
        self.release, self.name, self.template = release, name, template
        self.node = f"node-of-{name}"
        self.folder = release.folder / name
        (self.main,) = template["spec"]["containers"]
        self.port_numbers = {it["name"]: it["containerPort"] for it in self.main.get("ports", [])}
        self.ports = defaultdict(free_port)
        self.containers = {}

    def address(self, port):
        return f"127.0.0.1:{self.ports[self.port_numbers[port]]}"

    @property
    def container(self):
        return self.containers[self.main["name"]]

    def start(self):
        for spec in containers(self.template):
            # Only root may chown, and the folders are any other user's own already.
            if spec["name"] != "own-folders" or os.geteuid() == 0:
                self.start_container(spec)
        return self

    def start_container(self, spec):
        started = self.containers.get(spec["name"]) or self.create(spec)
        self.containers[spec["name"]] = started.start(self.release.stack)
        if "startupProbe" in spec:
            wait_until(f"{self.name} starts", lambda: self.passes("startupProbe", spec))
        elif spec is not self.main:
            assert started.wait() == 0, started.process.output()
        return started

    def stop(self):
        """Returns the main container's status, which must come within the grace period."""
        for hook in self.main.get("lifecycle", {}).values():
            self.container.execute(*hook["exec"]["command"])
        status = self.container.stop(self.template["spec"]["terminationGracePeriodSeconds"])
        for sidecar in self.containers.values():
            sidecar.stop()
        return status

    def passes(self, kind, spec=None):
        spec = spec or self.main
        probe, container = spec[kind], self.containers[spec["name"]]
        assert container.process.child.poll() is None, container.process.output()
        if "exec" in probe:
            return container.succeeds(probe["exec"]["command"])
        try:
            if "tcpSocket" in probe:
                address = self.address(probe["tcpSocket"]["port"]).split(":")
                socket.create_connection(address, timeout=5).close()
                return True
            url = f"http://{self.address(probe['httpGet']['port'])}{probe['httpGet']['path']}"
            return requests.get(url, timeout=30).ok
        except OSError:
            return False

    def create(self, spec):
        stage = image.stage_of(spec["image"])
        variables = {}
        for it in spec.get("env", []):
            variables[it["name"]] = self.variable(it, variables)
        words = (spec.get("command") or image.entrypoint(stage or "cpu")) + spec.get("args", [])
        command = [expand(word, variables) for word in words]

        volumes = {it["name"]: it for it in self.template["spec"]["volumes"]}
        moves, files = dict(self.release.moves), {}
        for mount in spec["volumeMounts"]:
            place = self.folder / "volumes" / mount["name"]
            place.mkdir(parents=True, exist_ok=True)
            content = self.files(volumes[mount["name"]])
            if "subPath" in mount:
                files[mount["mountPath"]] = content[mount["subPath"]]
            else:
                moves[mount["mountPath"]] = place
                files |= {f"{mount['mountPath']}/{path}": text for path, text in content.items()}

        unnamed = re.findall(r"(?:0\.0\.0\.0|127\.0\.0\.1):(\d+)", json.dumps([spec, files]))
        for number in {*map(int, unnamed), *self.port_numbers.values()}:
            moves[str(number)] = self.ports[number]

        env = image.JAVA if stage == "jvm" else {}
        env = env | (image.environment(stage) if stage else {}) | variables
        container = Container(self.folder / spec["name"], command, env, moves)
        for path, text in files.items():
            container.write(path, text)
        return container

    def variable(self, spec, earlier):
        if "value" in spec:
            return expand(spec["value"], earlier)
        if secret := spec["valueFrom"].get("secretKeyRef"):
            return self.release.secrets[secret["name"]][secret["key"]]
        return self.field(spec["valueFrom"]["fieldRef"])

    def field(self, reference):
        fields = {"metadata.name": self.name, "spec.nodeName": self.node}
        for key, value in self.template["metadata"]["annotations"].items():
            fields[f"metadata.annotations['{key}']"] = value
        return fields[reference["fieldPath"]]

    def files(self, volume):
        found = {}
        for source in volume.get("projected", {"sources": [volume]})["sources"]:
            if config := source.get("configMap"):
                found |= self.release.configs[config["name"]]
            if secret := source.get("secret"):
                data = self.release.secrets[secret.get("name") or secret["secretName"]]
                found |= {it["path"]: data[it["key"]] for it in secret["items"]}
            if fields := source.get("downwardAPI"):
                found |= {it["path"]: self.field(it["fieldRef"]) for it in fields["items"]}
        return found


def expand(text, variables):
    """As Kubernetes does in `command`, `args` and `env`."""
    return re.sub(
        r"\$\$|\$\((\w+)\)", lambda it: variables.get(it[1], it[0]) if it[1] else "$", text
    )
