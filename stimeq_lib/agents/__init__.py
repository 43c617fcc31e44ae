"""Who responds. Importing this package does not import torch: an agent loads its engine when it needs one."""

from stimeq_lib.agents.agent import INVALID, Agent, AgentSettings, Lesson, Training
from stimeq_lib.agents.ffn import FFN
from stimeq_lib.agents.probabilistic import Probabilistic
from stimeq_lib.agents.transformer import BERT, GPT

__all__ = ["AGENTS", "INVALID", "Agent", "AgentSettings", "Lesson", "Training"]

AGENTS: dict[str, type[Agent]] = {"probabilistic": Probabilistic, "ffn": FFN, "gpt": GPT, "bert": BERT}
