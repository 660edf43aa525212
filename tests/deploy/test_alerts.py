"""The alert rules, through promtool, and the Grafana dashboard's layout."""

import json
import re
from itertools import product
from pathlib import Path

import pytest
import yaml

from tests.rig.paths import ROOT, TOOLS

from .chart import NAMESPACE, alert_rules, panels, render
from .tools import run

# As text alone, since YAML takes the series 0x10 for a number.
CASES = yaml.load(Path(__file__).with_name("alert_cases.yaml").read_text(), yaml.BaseLoader)
RUNBOOK = "https://git.example/tapswarm/blob/main/docs/fleet/runbook.md"


def rules_of(objects):
    return {it["alert"]: it for group in alert_rules(objects)["groups"] for it in group["rules"]}


def test_promtool_accepts_the_rules(production, tmp_path):
    (tmp_path / "rules.json").write_text(json.dumps(alert_rules(production)))
    printed = run(TOOLS / "promtool", "check", "rules", "--lint-fatal", tmp_path / "rules.json")
    assert f"SUCCESS: {len(CASES)} rules found" in printed


def test_every_alert_has_its_entry_in_the_runbook(production):
    entries = re.findall(
        r"^## (\w+)\n\n\S", (ROOT / "docs/fleet/runbook.md").read_text(), re.MULTILINE
    )
    links = {name: it["annotations"]["runbook_url"] for name, it in rules_of(production).items()}
    assert links == {name: f"{RUNBOOK}#{name.lower()}" for name in entries}
    assert links.keys() == CASES.keys()


@pytest.mark.parametrize("name", CASES)
def test_an_alert_fires_when_it_should_and_not_otherwise(production, tmp_path, name):
    def series(values, job="tapswarm-metrics"):
        scope = f'{{namespace="{NAMESPACE}",job="{job}",'
        return [{"series": it.replace("{", scope), "values": text} for it, text in values.items()]

    case, rule = CASES[name], rules_of(production)[name]
    at = f"{case['at']}m"
    labels = {"severity": rule["labels"]["severity"], "namespace": NAMESPACE, "fleet": "tapswarm"}
    alert = {
        "exp_labels": labels | case.get("labels", {}),
        "exp_annotations": rule["annotations"] | {"summary": case["summary"]},
    }
    firing = {"eval_time": at, "alertname": name, "exp_alerts": [alert]}
    never = {"eval_time": at, "expr": f'max_over_time(ALERTS{{alertstate="firing"}}[{at}])'}
    # Another release in the same Prometheus is in the opposite state each time.
    others = series(case["quiet"][0], "other"), series(case["fires"], "other")
    tests = [{"input_series": series(case["fires"]) + others[0], "alert_rule_test": [firing]}]
    for values in case["quiet"]:
        tests.append({"input_series": series(values) + others[1], "promql_expr_test": [never]})

    (tmp_path / "rule.json").write_text(json.dumps({"groups": [{"name": "it", "rules": [rule]}]}))
    plan = {"rule_files": ["rule.json"], "tests": [it | {"interval": "1m"} for it in tests]}
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    assert "SUCCESS" in run(TOOLS / "promtool", "test", "rules", tmp_path / "plan.json")


def test_alerts_can_be_left_out(production):
    values = {
        "inference": {"enabled": False, "autoscaling": {"by": "none"}},
        "monitoring": {"alerts": {"without": ["TapswarmPodDown"]}},
    }
    left_out = rules_of(production).keys() - rules_of(render("production", values))
    assert left_out == {"TapswarmPodDown", "TapswarmNoInferenceWorker"}


def test_the_panels_fill_the_grid_without_overlap(production):
    cells = []
    for place in (it["gridPos"] for it in panels(production)):
        x, y, width, height = (place[it] for it in "xywh")
        cells += product(range(x, x + width), range(y, y + height))
    assert sorted(cells) == list(product(range(24), range(max(y for _, y in cells) + 1)))
    assert len({it["id"] for it in panels(production)}) == len(panels(production))
