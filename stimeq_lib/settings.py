"""Typed settings that know where each of their values comes from."""

from typing import Annotated, Any, Literal, get_args, get_origin

import pandas as pd
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, field_validator

Source = Literal["paper", "authors' code", "ours"]


def plain(word: str) -> str:
    """A word without its case and separators, so that `Select_Reject` and `select-reject` compare equal."""
    return "".join(word.replace("_", " ").replace("-", " ").lower().split())


def one_of(choices: tuple[Any, ...], word: Any) -> Any:
    """The choice that `word` spells, or `word` itself when it spells none."""
    return next((choice for choice in choices if plain(str(choice)) == plain(str(word))), word)


def _whole(value: Any) -> Any:
    """YAML reads `1e4` as text and `yes` as true; only the first is a count."""
    if isinstance(value, bool):
        raise ValueError("should be a number")
    if isinstance(value, str) and "e" in value.lower():
        try:
            return float(value)
        except ValueError:
            raise ValueError("should be a whole number") from None
    return value


Count = Annotated[int, BeforeValidator(_whole)]


def setting(default: Any, source: Source, meaning: str, **bounds: Any) -> Any:
    """Declare a setting: its default, where that default comes from, and what it means."""
    return Field(default, description=meaning, json_schema_extra={"source": source}, **bounds)


class Settings(BaseModel):
    """Frozen, checked values. Unknown names are refused; choices may be typed in any case."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[str(info.field_name)].annotation
        if kind is float and isinstance(value, bool):
            raise ValueError("should be a number")
        return one_of(get_args(kind), value) if get_origin(kind) is Literal else value

    def changes(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        return {name: value for name, value in self if value != type(self).model_fields[name].default}

    def table(self) -> pd.DataFrame:
        """Each setting with its value, its source and its meaning. A changed value is marked as ours."""
        changed = self.changes()
        rows = {}
        for name, field in type(self).model_fields.items():
            if isinstance(field.json_schema_extra, dict):
                source = field.json_schema_extra["source"]
                if name in changed:
                    source = "ours" if source == "ours" else f"ours ({source}: {field.default})"
                rows[name] = (str(getattr(self, name)), source, field.description)
        return pd.DataFrame.from_dict(rows, orient="index", columns=["value", "source", "meaning"])
