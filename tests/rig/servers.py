"""The commands that run Redis and Kafka, and the words with which each says that it is ready."""

from collections.abc import Mapping
from pathlib import Path

from tests.rig.paths import ROOT, TOOLS
from tests.rig.process import free_port

REDIS_READY = "Ready to accept connections"
KAFKA_READY = "Kafka Server started"


def redis_command(folder: Path, port: int) -> list[object]:
    folder.mkdir(parents=True, exist_ok=True)
    storage = ["--dir", folder, "--appendonly", "yes", "--save", ""]
    return [TOOLS / "redis-server", "--bind", "127.0.0.1", "--port", port, *storage]


def kafka_command(
    folder: Path, port: int, *settings: str, behind_proxies: Mapping[int, int] | None = None
) -> list[object]:
    """`behind_proxies` has further ports to listen on, each with the one that its clients dial."""
    controller = free_port()
    listeners = {"PLAINTEXT": (port, port), "CONTROLLER": (controller, controller)}
    listeners |= {
        f"PROXIED{own}": (own, dialled) for own, dialled in (behind_proxies or {}).items()
    }

    def addresses(side: int) -> str:
        return ",".join(f"{name}://127.0.0.1:{ports[side]}" for name, ports in listeners.items())

    lines = [
        f"listeners={addresses(0)}",
        f"advertised.listeners={addresses(1)}",
        "listener.security.protocol.map=" + ",".join(f"{name}:PLAINTEXT" for name in listeners),
        f"controller.quorum.voters=1@127.0.0.1:{controller}",
        *settings,
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "extra.properties").write_text("\n".join(lines))
    return [ROOT / "scripts/kafka.sh", folder, port]
