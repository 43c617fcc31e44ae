"""Run a protocol file's agents, and keep and reopen what comes of it."""

from stimeq_lib.studies.protocol.params import ProtocolParams as Params
from stimeq_lib.studies.protocol.storage import open_results, save_results

__all__ = ["Params", "open_results", "save_results"]
