"""Match words as people type them."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from stimeq_lib.errors import StimeqError


def plain(word: object) -> str:
    """A word without its case and separators, so that `Select_Reject` and `select-reject` compare equal."""
    return "".join(str(word).replace("_", " ").replace("-", " ").lower().split())


def choose(kind: str, choices: Iterable[Any], word: object) -> Any:
    """The choice that `word` spells. `kind` names what is being chosen, for the error when it spells none."""
    spellings = {plain(choice): choice for choice in choices}
    if plain(word) in spellings:
        return spellings[plain(word)]
    near = get_close_matches(plain(word)[:100], spellings, n=1)
    hint = f" Did you mean {spellings[near[0]]}?" if near else ""
    raise StimeqError(f"unknown {kind} {word!r:.60}.{hint} Choose from: {', '.join(spellings.values())}.")
