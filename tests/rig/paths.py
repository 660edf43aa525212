"""Where the programs are, once `make` has built or gathered them."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE_BINARY = ROOT / "target/release/tapswarm"
DEBUG_BINARY = ROOT / "target/debug/tapswarm"
TOOLS = ROOT / ".tools/bin"
ONNXRUNTIME = ROOT / ".tools/lib/libonnxruntime.so"
