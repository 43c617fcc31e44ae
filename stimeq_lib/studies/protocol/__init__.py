"""Run a protocol file's agents, and keep and reopen what comes of it."""

from stimeq_lib.run.protocol_folder import open_results, save_results
from stimeq_lib.run.protocol_params import ProtocolParams as Params

__all__ = ["Params", "open_results", "save_results"]
