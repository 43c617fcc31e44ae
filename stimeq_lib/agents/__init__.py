"""Who responds. Importing this package does not import torch: an agent loads its engine when it needs one."""

from stimeq_lib.agents.agent import INVALID, Agent, AgentSettings, Lesson, Training
from stimeq_lib.agents.catalogue import AGENTS, GivenAgent, agent_class, agent_key
from stimeq_lib.agents.ffn import FFN
from stimeq_lib.agents.language_model import LanguageModel
from stimeq_lib.agents.online import OnlineAgent
from stimeq_lib.agents.transformer import GPT

__all__ = [
    "AGENTS",
    "FFN",
    "GPT",
    "INVALID",
    "Agent",
    "AgentSettings",
    "GivenAgent",
    "LanguageModel",
    "Lesson",
    "OnlineAgent",
    "Training",
    "agent_class",
    "agent_key",
]
