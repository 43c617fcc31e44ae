"""What a later release may change of what was released: it may add, and nothing else."""

from itertools import takewhile


def assert_keeps_columns(released, now):
    assert [column for column in now if column in released] == released


def assert_keeps_files(released, now):
    assert not released.keys() - now.keys()
    for name, headings in released.items():
        if name.endswith(".json"):
            assert not set(headings) - set(now[name]), name
        else:
            assert_keeps_columns(headings, now[name])


def assert_keeps_values(released, now):
    """A mapping may gain keys, at any depth."""
    assert _cut_to(released, now) == released


def _cut_to(released, now):
    if isinstance(released, dict) and isinstance(now, dict):
        return {key: _cut_to(released[key], now[key]) for key in released if key in now}
    if isinstance(released, list) and isinstance(now, list) and len(released) == len(now):
        return list(map(_cut_to, released, now))
    return now


def assert_takes_the_same_calls(released, now):
    """Parameters may be added after the released ones, if optional, and a required one may get a default."""
    required = {word for word in released if "=" not in word}
    now = [name if (name := word.partition("=")[0]) in required else word for word in now]
    positional = list(takewhile(lambda word: word != "*", released))
    assert now[: len(positional)] == positional
    assert not set(released) - set(now) - {"*"}, "these are gone, or have another default"
    assert not [word for word in now if word not in released and word.isidentifier()], (
        "these are now required"
    )
