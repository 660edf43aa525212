"""Renders the chart, and finds things in what it rendered."""

import json

import yaml

from tests.rig.paths import ROOT

from .tools import DEPLOY_TOOLS, run

CHART = ROOT / "charts/tapswarm"
RELEASE, NAMESPACE = "tapswarm", "testing"
WORKLOADS = ("Deployment", "DaemonSet", "StatefulSet", "Job")


def helm(*arguments, examples="", values=None, status=0):
    """`examples` names files in examples/, and `values` goes on top of them."""
    files = [f"--values={CHART}/examples/{name}.yaml" for name in examples.split()]
    files += ["--values=-"] if values else []
    return run(DEPLOY_TOOLS / "helm", *arguments, *files, input=json.dumps(values), status=status)


def render_text(examples, values=None, status=0):
    arguments = ["template", RELEASE, CHART, f"--namespace={NAMESPACE}", "--kube-version=1.34.0"]
    return helm(*arguments, examples=examples, values=values, status=status)


def render(examples, values=None):
    return parse(render_text(examples, values))


def parse(manifest):
    return [it for it in yaml.load_all(manifest, yaml.CSafeLoader) if it]


def of_kind(objects, *kinds):
    return [it for it in objects if it["kind"] in kinds]


def find(objects, kind, name):
    (found,) = (it for it in of_kind(objects, kind) if it["metadata"]["name"] == name)
    return found


def templates(objects):
    """Each workload's pod template, by the workload's name."""
    return {it["metadata"]["name"]: it["spec"]["template"] for it in of_kind(objects, *WORKLOADS)}


def containers(template):
    return template["spec"].get("initContainers", []) + template["spec"]["containers"]


def selects(labels, template):
    return labels.items() <= template["metadata"]["labels"].items()


def alert_rules(objects):
    return find(objects, "PrometheusRule", "tapswarm-alerts")["spec"]


def panels(objects):
    (text,) = find(objects, "ConfigMap", "tapswarm-dashboard")["data"].values()
    return json.loads(text)["panels"]
