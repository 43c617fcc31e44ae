"""Notice that a built-in agent's source has been edited. What a researcher reads is then what runs.

`shipped.json` holds the digest of each file as it came with stimeq. After a change to the library that leaves
every result as it was, `make shipped` brings it up to date.
"""

import hashlib
import json
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
RECORD = HERE / "shipped.json"
SOURCES = {
    "probabilistic": ["probabilistic.py"],
    "ffn": ["ffn.py", "ffn_module.py"],
    "gpt": ["transformer.py", "transformer_module.py"],
    "bert": ["transformer.py", "transformer_module.py"],
    "eps": ["eps.py"],
    "e-eps": ["enhanced_eps.py", "eps.py"],
    "hebbian": ["hebbian.py"],
    "contrastive": ["contrastive.py"],
    "ideal-select": ["ideal.py"],
    "ideal-reject": ["ideal.py"],
    "counting": ["counting.py"],
    "dqn": ["dqn.py", "ffn_module.py"],
    "bandit": ["bandit.py"],
    "language-model": ["language_model.py"],
}


def source_digest(path: Path) -> str:
    """The same whatever the line endings."""
    return hashlib.sha256(b"\n".join(path.read_bytes().splitlines())).hexdigest()


def digests() -> dict[str, str]:
    return {
        name: source_digest(HERE / name) for name in sorted({n for names in SOURCES.values() for n in names})
    }


@cache
def edited() -> dict[str, str]:
    """The digest of each file that is not as it came."""
    return dict(digests().items() - json.loads(RECORD.read_bytes()).items())


def edits_to(agent: str) -> str | None:
    return "+".join(edited()[name] for name in SOURCES[agent] if name in edited()) or None
