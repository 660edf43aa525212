"""Shows that two builds write the same results, byte for byte, from the same seeds.

Usage: python3 tests/compare_builds.py OLD_BINARY NEW_BINARY

It is for a change that must not alter behaviour. No test runs it, since the steps that a seed gives
are no promise.
"""

import base64
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STRATEGIES = ["swarm", "fastbot", "monkey", "mubot", "sapienz"]
SYNTHETIC = f"--sim={ROOT}/apps/synthetic-200.json.xz"
# Later cases take the results of `steps` and `steered` as their baselines.
CASES = {
    "steps": f"{SYNTHETIC} --phones=4 --steps=1500",
    "duration": f"{SYNTHETIC} --phones=3 --duration=40m --clear-data",
    "motifs": f"{SYNTHETIC} --phones=2 --steps=800 --motif-rate=20 --mode=independent",
    "baseline": f"{SYNTHETIC} --phones=2 --steps=200 --baseline=steps",
    "steered": "../bank.toml --steps=400",
    "every-rule": "../every-rule.toml --phones=4 --duration=20m --motif-rate=10 --coverage",
    "steered-baseline": "../every-rule.toml --phones=3 --steps=150 --baseline=steered --clear-data",
    "wrong-script": "../wrong-script.toml --phones=2 --steps=50",
}
MORE_STEERING = """[steering]
focus = ["Transfer"]
allowed_activities = ["Login", "Welcome", "Home", "Transfer", "Statements", "Offers"]
disturbance_rate = 10"""
MORE_RULES = """
[[steering.script]]
name = "dismiss"
when = { activity = ".Offers" }
optional = true
times = 2
steps = [{ tap = { text = "No such button" }, timeout = "1s" }]

[[steering.invariant]]
name = "statements load"
on = { activity = ".Statements" }
always = { text = "No such title" }
"""


def write_inputs(folder):
    app = json.loads((ROOT / "apps/bank.json").read_text())
    for number, screen in enumerate(app["screens"]):
        one_class = bytes([0x11, *[number] * 8, 0, 1, 65 + number, 1, 1])
        screen["coverage"] = base64.b64encode(one_class).decode()
    (folder / "bank.json").write_text(json.dumps(app))
    (folder / "bank-accounts.csv").write_bytes((ROOT / "config/bank-accounts.csv").read_bytes())
    bank = (ROOT / "config/bank.toml").read_text().replace("../apps/", "")
    (folder / "bank.toml").write_text(bank)
    every_rule = bank.replace("[steering]", MORE_STEERING) + MORE_RULES
    every_rule = every_rule.replace('"rotation",', '"rotation", "background", "process_death",')
    (folder / "every-rule.toml").write_text(every_rule)
    (folder / "wrong-script.toml").write_text(bank.replace("Sign in", "Sign up"))


def results(binary, strategy):
    """Each file that the cases write, and each exit status."""
    with tempfile.TemporaryDirectory() as name:
        write_inputs(Path(name))
        folder, found = Path(name, "results"), {}
        folder.mkdir()
        for case, flags in CASES.items():
            common = [f"--strategy={strategy}", "--seed=7", f"--out={case}"]
            command = [binary, "run", *flags.split(), *common]
            ran = subprocess.run(command, cwd=folder, capture_output=True)
            assert list(folder.glob(f"{case}/traces/*.jsonl")), ran.stderr.decode()
            found[f"{case}/status"] = bytes([ran.returncode])
        files = (path for path in folder.rglob("*") if path.is_file())
        return found | {str(path.relative_to(folder)): path.read_bytes() for path in files}


def main():
    binaries, is_same = [Path(path).resolve() for path in sys.argv[1:]], True
    for strategy in STRATEGIES:
        with ThreadPoolExecutor(2) as pool:
            old, new = pool.map(results, binaries, [strategy] * 2)
        differing = sorted(name for name in old | new if old.get(name) != new.get(name))
        megabytes = sum(map(len, old.values())) / 1e6
        print(f"{strategy}: {len(old)} files, {megabytes:.0f} MB, {len(differing)} differ")
        print(*(f"  {name}\n" for name in differing[:10]), sep="", end="")
        is_same &= not differing
    return 0 if is_same else 1


if __name__ == "__main__":
    sys.exit(main())
