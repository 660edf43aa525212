"""The production example's pods, with TLS and logins everywhere, an adb server, and Prometheus."""

import json
import random
import re
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import requests

from tests.rig.paths import TOOLS
from tests.rig.process import wait_until

from .adb_key import key_offered_by
from .chart import alert_rules, find, of_kind, panels, render
from .ingress import serve_ingress
from .kubelet import Release
from .prometheus import Prometheus
from .servers import S3, certificates, network_phone, secure_kafka, secure_redis
from .tools import TAPSWARM, run

TOKENS = {f"{it}-token": f"the-token-of-the-{it}" for it in ("host", "submitter", "metrics")}
CAMPAIGN = (
    "steps = 20\nscreenshots = 0\nthrottle = '50ms'\ntriage = 0\n[fleet]\nlabel = 'tablets'\n"
)


class Web(SimpleHTTPRequestHandler):
    """Serves the APK, and stands at the collector's address."""

    def do_POST(self):
        self.server.posted.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


def secrets(folder, tls, s3):
    run(TOOLS / "adb", "keygen", folder / "adbkey", env={"HOME": str(folder)})
    roles = ("host", "submitter")
    tokens = "".join(f"[[tokens]]\ntoken='{TOKENS[f'{it}-token']}'\nrole='{it}'\n" for it in roles)
    authority = {"ca.crt": tls.authority.read_text()}
    identity = {"tls.crt": tls.certificate.read_text(), "tls.key": tls.key.read_text()}
    users = ("coordinator", "host", "portal")
    passwords = {f"{it}-password": f"{it.upper()}_PASSWORD" for it in users}
    return {
        "tapswarm-access": TOKENS | {"tokens.toml": tokens},
        "tapswarm-tls": authority | identity,
        "tapswarm-redis": authority | passwords,
        "tapswarm-kafka": authority | {"password": "of-kafka"},
        "tapswarm-s3": authority | s3.keys,
        "tapswarm-adb": {"adbkey": (folder / "adbkey").read_text()},
    }


@pytest.fixture(scope="module")
def fleet(folder, stack):
    """Once the Job has run."""
    tls = certificates(folder)
    s3 = S3(folder, stack, tls)
    kafka, wait_for_kafka = secure_kafka(folder, stack, tls, "tapswarm", "of-kafka")
    (folder / "web").mkdir()
    serial, apk = network_phone(folder / "web", stack)
    # Past the 10 MiB at which an upload to S3 goes in parts.
    with zipfile.ZipFile(apk, "a") as archive:
        archive.writestr("assets/noise", random.Random(1).randbytes(11 << 20))
    web = ThreadingHTTPServer(("127.0.0.1", 0), partial(Web, directory=apk.parent))
    web.posted = []
    threading.Thread(target=stack.enter_context(web).serve_forever).start()
    stack.callback(web.shutdown)
    addresses = {
        "redis.example:6380": secure_redis(folder, stack, tls),
        "kafka.example:9093": kafka,
        "s3.example": s3.address,
        "phone.example:5555": serial,
        "ci.example": f"127.0.0.1:{web.server_port}",
        "collector.monitoring:4318": f"127.0.0.1:{web.server_port}",
    }
    anywhere = [{"ports": [{"port": 1}]}]
    values = {
        "artifacts": {"endpoint": "https://s3.example", "ca": {"secret": "tapswarm-s3"}},
        "host": {
            "pools": {"lab-b": {"serials": ["phone.example:5555"]}},
            "settings": {"model_deadline": "20s"},
        },
        "job": {"campaign": CAMPAIGN, "apkUrl": f"http://ci.example/{apk.name}"},
        "portal": {
            "campaign": "throttle = '50ms'\ntriage = 0\n",
            "apkUrl": f"http://ci.example/{apk.name}",
            # Every setting that the schema offers.
            "settings": {
                "min_time": "0s",
                "min_screens": 1,
                "min_activities": 0,
                "min_log_lines": 0,
            }
            | {"idle_limit": "10m", "session_limit": "1h", "reset_every": "1h"},
        },
        "networkPolicy": {"egress": {"phones": anywhere, "apk": anywhere}},
    }
    objects = render("production jvm ingress portal", values)
    release = Release(folder, stack, objects, secrets(folder, tls, s3), addresses)
    s3.make_bucket("ci-artifacts")
    wait_for_kafka()
    release.start("coordinator", "inference", "host-lab-b")
    prometheus = Prometheus(folder, stack, release)
    job = release.pod("campaign").start()
    assert job.container.wait() in (0, 1), job.container.process.output()
    return SimpleNamespace(release=release, s3=s3, tls=tls, prometheus=prometheus, web=web, apk=apk)


def ask_fleet(fleet, *command, address=None):
    address = address or fleet.release.pod("coordinator").address("api")
    flags = [f"--coordinator={address}", f"--ca={fleet.tls.authority}", "--json"]
    printed = run(TAPSWARM, *command, *flags, env={"TAPSWARM_TOKEN": TOKENS["submitter-token"]})
    return json.loads(printed)


def phones(fleet):
    return ask_fleet(fleet, "devices")["devices"]


def queries(objects):
    found = [it["expr"] for group in alert_rules(objects)["groups"] for it in group["rules"]]
    found += [it["expr"] for panel in panels(objects) for it in panel.get("targets", [])]
    scalers = of_kind(objects, "ScaledObject")
    found += [it["metadata"]["query"] for scaler in scalers for it in scaler["spec"]["triggers"]]
    return [it.replace("$__rate_interval", "5m") for it in found]


def test_the_jobs_apk_is_explored_through_adb_with_the_model_and_kept_in_s3(fleet):
    (file,) = fleet.release.pod("campaign").folder.glob("volumes/results/*/report.json")
    report = json.loads(file.read_text())
    assert 15 < report["steps"] <= 20
    assert report["model"]["without_model"] < report["model"]["decisions"]
    (trace,) = file.parent.glob("traces/*.jsonl")
    assert '"driver":"agent"' in trace.read_text()
    stored = fleet.s3.files("ci-artifacts/tapswarm/v1")
    (kept,) = (it for it in stored if it.endswith("/report.json"))
    assert fleet.s3.read(f"ci-artifacts/tapswarm/v1/{kept}") == file.read_bytes()
    (upload,) = (it for it in stored if it.startswith("apks/"))
    assert fleet.s3.read(f"ci-artifacts/tapswarm/v1/{upload}") == fleet.apk.read_bytes()
    (phone,), node = phones(fleet), fleet.release.pod("host-lab-b").node
    assert (phone["host"], phone["labels"]) == (node, ["lab-b", "tablets"])


def test_every_metric_label_and_value_that_a_query_names_is_exported(fleet):
    ask = fleet.prometheus.query
    wait_until("the report is counted", lambda: ask("tapswarm_reports_total > 0"))
    wait_until("all are scraped", lambda: len(ask("count_over_time(up[5m]) > 1")) == 3)
    assert ask("up == 0") == []
    for query in queries(fleet.release.objects):
        ask(query)
        selectors = re.findall(r"(\w+)\{(.*?)\}", query)
        assert len(selectors) == len(re.findall(r"\b(?:tapswarm_\w+|up)\b", query)) > 0, query
        grouped = set(re.findall(r"\w+", " ".join(re.findall(r" by \((.*?)\)", query))))
        for name, matchers in selectors:
            series = [it["metric"] for it in ask(f"{name}{{{matchers}}}")]
            assert series and all(grouped <= it.keys() for it in series), query
            for label, values in re.findall(r'(\w+)(?:=~|!=)"(.*?)"', matchers):
                exported = {it["metric"].get(label) for it in ask(name)}
                assert set(values.split("|")) <= exported, query


def test_every_panel_has_data_with_the_labels_of_its_legend(fleet):
    for target in (
        it for panel in panels(fleet.release.objects) for it in panel.get("targets", [])
    ):
        query = target["expr"].replace("$__rate_interval", "5m")
        series = wait_until(query, partial(fleet.prometheus.query, query), seconds=20)
        named = set(re.findall(r"\{\{(\w+)\}\}", target["legendFormat"]))
        assert all(named <= it["metric"].keys() for it in series), query


def test_no_alert_would_fire_on_this_healthy_fleet(fleet):
    (group,) = alert_rules(fleet.release.objects)["groups"]
    # These two depend on how fast this machine is.
    timed = {"TapswarmHeartbeatsSlow", "TapswarmModelDeadlinesMissed"}
    assert {it["alert"] for it in group["rules"] if fleet.prometheus.query(it["expr"])} <= timed


def test_the_scalers_query_follows_the_queue_while_no_jvm_host_runs(fleet):
    (trigger,) = find(fleet.release.objects, "ScaledObject", "tapswarm-jvm")["spec"]["triggers"]

    def wanted():
        return [it["value"][1] for it in fleet.prometheus.query(trigger["metadata"]["query"])]

    assert wanted() == ["0"]
    flags = ["--jvm", f"--apk={fleet.apk}", "--phones=6", "--steps=20"]
    campaign = ask_fleet(fleet, "submit", *flags)["id"]
    wait_until("six phones are wanted", lambda: wanted() == ["6"])
    status = ask_fleet(fleet, "status", campaign)
    assert status["phase"] == "queued" and "no host offers JVM phones" in status["note"]
    ask_fleet(fleet, "cancel", campaign)
    wait_until("none is wanted", lambda: wanted() == ["0"])


def test_the_ingress_carries_the_dashboard_and_a_large_upload_to_a_coordinator_with_tls(fleet):
    url = serve_ingress(fleet.release, "tapswarm-coordinator", fleet.tls)
    login = {"Authorization": f"Bearer {TOKENS['submitter-token']}"}
    options = {"headers": login, "verify": str(fleet.tls.authority), "timeout": 30}
    assert fleet.release.pod("host-lab-b").node in requests.get(f"{url}/api/fleet", **options).text
    apk = fleet.apk.with_name("another.apk")
    with zipfile.ZipFile(fleet.apk) as first, zipfile.ZipFile(apk, "w") as archive:
        for name in first.namelist():
            archive.writestr(name, first.read(name)[: 2 << 20])
    campaign = ask_fleet(fleet, "submit", "--jvm", f"--apk={apk}", address=url)["id"]
    ask_fleet(fleet, "cancel", campaign, address=url)


def test_a_tester_earns_a_code_through_the_ingress_from_a_portal_that_was_killed_once(fleet):
    release, pod = fleet.release, fleet.release.pod("portal")
    release.start("portal")
    url = serve_ingress(release, "tapswarm-portal", fleet.tls)
    (secret,) = (it for name, it in release.secrets.items() if name.startswith("tapswarm-portal"))
    key = release.folder / "portal.key"
    key.write_text(secret["portal.key"])
    link = run(TAPSWARM, "portal", "links", "--links=1", f"--key-file={key}")
    assert "/#" not in pod.container.process.output(), "links stay out of the log"

    campaign = pod.container.process.wait_for(r"campaign (\S+)\n")[1]
    pod.container.process.kill()
    release.start("portal")
    assert pod.container.process.wait_for(r"campaign (\S+)\n")[1] == campaign

    def call(method, path, **options):
        login = {"Authorization": f"Bearer {link.strip().split('#')[1]}"}
        options |= {"headers": login, "verify": str(fleet.tls.authority), "timeout": 30}
        answer = requests.request(method, f"{url}/api/{path}", **options)
        assert answer.ok, answer.text
        return answer

    call("POST", "join")
    wait_until("the tester sees the app", lambda: call("GET", "view").json()["screens"])
    code = call("POST", "finish").json()["code"]
    assert "genuine" in run(TAPSWARM, "portal", "verify", code, f"--key-file={key}")

    def recorded():
        ledgers = pod.folder.glob("volumes/results/*.ledger")
        return [json.loads(it.read_text())["earned"] for it in ledgers]

    wait_until("the results' volume has the tester", lambda: recorded() == [[link.split()[0]]])
    pod.stop()
    (file,) = pod.folder.glob("volumes/results/*/report.json")
    assert len(json.loads(file.read_text())["crowd"]["sessions"]) == 1
    wait_until("the phone is free", lambda: [it["state"] for it in phones(fleet)] == ["idle"])


def test_the_adb_server_uses_the_secrets_key_and_its_probe_notices_its_end(fleet):
    pod = fleet.release.pod("host-lab-b")
    adb, (_, spec) = pod.containers["adb"], pod.template["spec"]["initContainers"]
    public = (fleet.release.folder / "adbkey.pub").read_text().split()[0]
    assert key_offered_by(adb) == public
    assert pod.passes("livenessProbe", spec)
    adb.stop()
    wait_until("the phone is missed", lambda: [it["state"] for it in phones(fleet)] != ["idle"])
    # Neither the probe nor the worker has started a server in its place.
    assert not adb.succeeds(spec["livenessProbe"]["exec"]["command"])
    adb.start(fleet.release.stack)
    wait_until("the phone is back", lambda: [it["state"] for it in phones(fleet)] == ["idle"])


def test_a_replaced_host_drains_tells_the_collector_and_finds_its_name_and_spool_again(fleet):
    pod = fleet.release.pod("host-lab-b")
    assert pod.stop() == 0, pod.container.process.output()
    assert [it["state"] for it in phones(fleet)] in ([], ["offline"])
    assert any(b"k8s.pod.name" in it and pod.name.encode() in it for it in fleet.web.posted)
    fleet.release.start("host-lab-b")
    expected = [(pod.node, "idle")]
    wait_until(
        "it is back", lambda: [(it["host"], it["state"]) for it in phones(fleet)] == expected
    )
    assert [it.name for it in (pod.folder / "volumes/spool").iterdir()] == [pod.node]
    assert list(fleet.release.folder.glob("*/*/root/*")) == []


def test_without_a_secret_a_node_keeps_the_key_that_adb_made(tmp_path, stack):
    objects = render("production", {"host": {"adb": {"key": {"secret": ""}}}})
    pod = Release(tmp_path, stack, objects).pod("host-lab-a")
    _, spec = pod.template["spec"]["initContainers"]
    volumes = {it["name"]: it for it in pod.template["spec"]["volumes"]}
    assert volumes["adb-home"]["hostPath"]["path"] == "/var/lib/tapswarm/adb"
    keys = [key_offered_by(pod.start_container(spec))]
    pod.containers["adb"].stop()
    keys.append(key_offered_by(pod.start_container(spec)))
    assert keys[0] == keys[1]
    assert (pod.folder / "volumes/adb-home/.android/adbkey").exists()
