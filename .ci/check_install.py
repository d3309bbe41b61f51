"""An installed kospace holds all its files, and spaces three languages without the network."""

import sys
from pathlib import Path


def refuse_network(event: str, arguments: object) -> None:
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError(f"{event}: {arguments}")


sys.addaudithook(refuse_network)

import hashseg  # noqa: E402
import kospace  # noqa: E402

installed, source = Path(kospace.__file__).parent, Path(__file__).parent.parent / "kospace"
assert installed.is_relative_to(sys.prefix), installed
for file in source.rglob("*.*"):
    is_built = file.suffix in (".pyc", ".so") or file.name == "compiled_sources.txt"
    assert is_built or (installed / file.relative_to(source)).exists(), file
for model, expected in {"ko": "밥을 먹었다", "en": "see you later", "zh": "我们 去 北京"}.items():
    assert kospace.space(expected.replace(" ", ""), model=model) == expected
assert hashseg.segment("#seeyoulater") == "see you later"
