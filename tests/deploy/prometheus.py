"""A real Prometheus that scrapes a release as its ServiceMonitor says."""

import json
import re

import requests

from tests.rig.paths import TOOLS
from tests.rig.process import Process, free_port

from .chart import NAMESPACE, of_kind


class Prometheus:
    def __init__(self, folder, stack, release):
        (folder / "prometheus.json").write_text(json.dumps({"scrape_configs": [job(release)]}))
        self.address = f"127.0.0.1:{free_port()}"
        flags = [f"--config.file={folder}/prometheus.json", f"--storage.tsdb.path={folder}/series"]
        flags.append(f"--web.listen-address={self.address}")
        server = Process(folder / "prometheus.log", TOOLS / "prometheus", *flags)
        stack.enter_context(server).wait_for("Server is ready")

    def query(self, text):
        url = f"http://{self.address}/api/v1/query"
        answer = requests.post(url, {"query": text}, timeout=30).json()
        assert answer["status"] == "success", f"{text}: {answer}"
        return answer["data"]["result"]


def job(release):
    """What the Prometheus Operator would make of the ServiceMonitor, for the pods that run."""
    (monitor,) = of_kind(release.objects, "ServiceMonitor")
    (endpoint,) = monitor["spec"]["endpoints"]
    wanted = monitor["spec"]["selector"]["matchLabels"].items()
    services = of_kind(release.objects, "Service")
    (service,) = (it for it in services if wanted <= it["metadata"]["labels"].items())
    (port,) = (it for it in service["spec"]["ports"] if it["name"] == endpoint["port"])
    pods = [pod for pod in release.behind(service, port) if pod.containers]
    token = endpoint["authorization"]["credentials"]
    return {
        "job_name": service["metadata"]["name"],
        "scrape_interval": "1s",
        "metrics_path": endpoint["path"],
        "authorization": {"credentials": release.secrets[token["name"]][token["key"]]},
        "static_configs": [target(pod, port["targetPort"]) for pod in pods],
        "relabel_configs": [
            {re.sub("([A-Z])", r"_\1", key).lower(): value for key, value in rule.items()}
            for rule in endpoint["relabelings"]
        ],
    }


def target(pod, port):
    labels = {"namespace": NAMESPACE, "pod": pod.name, "__meta_kubernetes_pod_node_name": pod.node}
    for name, value in pod.template["metadata"]["labels"].items():
        labels["__meta_kubernetes_pod_label_" + re.sub(r"\W", "_", name)] = value
    return {"targets": [pod.address(port)], "labels": labels}
