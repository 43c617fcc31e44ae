"""Who responds. Importing this package does not import torch: an agent loads its engine when it needs one."""

from stimeq_lib.agents.agent import INVALID, Agent, AgentSettings, Lesson, Training
from stimeq_lib.agents.ffn import FFN
from stimeq_lib.agents.probabilistic import Probabilistic
from stimeq_lib.agents.transformer import BERT, GPT
from stimeq_lib.errors import StimeqError
from stimeq_lib.settings import one_of

__all__ = ["AGENTS", "INVALID", "Agent", "AgentSettings", "Lesson", "Training", "agent_name"]

AGENTS: dict[str, type[Agent]] = {"probabilistic": Probabilistic, "ffn": FFN, "gpt": GPT, "bert": BERT}


def agent_name(word: str) -> str:
    """The key of `AGENTS` that a word spells, in any case."""
    name = one_of(tuple(AGENTS), word)
    if name not in tuple(AGENTS):
        raise StimeqError(f"There is no agent {word!r}. Choose from {', '.join(AGENTS)}.")
    return name
