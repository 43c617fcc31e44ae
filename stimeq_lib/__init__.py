"""The library behind the stimeq workbook.

Its public interface is the names in `__all__`, here, in `stimeq_lib.views` and in each package
under `stimeq_lib.studies`.
"""

from stimeq_lib.agents import Agent, AgentSettings, OnlineAgent
from stimeq_lib.analysis.audit import audit, audit_trials
from stimeq_lib.analysis.breakdown import break_down, describe_pairs
from stimeq_lib.analysis.claims import judge_claims
from stimeq_lib.analysis.fitting import fit_learners
from stimeq_lib.analysis.published import published_scores
from stimeq_lib.analysis.remedies import remedy
from stimeq_lib.analysis.scores import mean_scores, pair_accuracy, score_pairs, score_tests
from stimeq_lib.analysis.spread import against_exclusion, against_published, seed_spread
from stimeq_lib.analysis.yields import compare_yields, power, yields
from stimeq_lib.errors import StimeqError
from stimeq_lib.formats.exports.export import export_design
from stimeq_lib.formats.logs.reading import score_participants
from stimeq_lib.formats.params import preset, read_params
from stimeq_lib.formats.protocol_file import read_protocol
from stimeq_lib.jobs import agent_settings
from stimeq_lib.mts.design import Design, conditions
from stimeq_lib.mts.trials import example_trials, make_trials, trained_relations
from stimeq_lib.run.outcome import run_cell
from stimeq_lib.run.protocol import run_protocol
from stimeq_lib.run.results import Results, paper_size_results
from stimeq_lib.simulated import simulate_participants
from stimeq_lib.simulation import simulate, simulate_seeds

__all__ = [
    "Agent",
    "AgentSettings",
    "Design",
    "OnlineAgent",
    "Results",
    "StimeqError",
    "against_exclusion",
    "against_published",
    "agent_settings",
    "audit",
    "audit_trials",
    "break_down",
    "compare_yields",
    "conditions",
    "describe_pairs",
    "example_trials",
    "export_design",
    "fit_learners",
    "judge_claims",
    "make_trials",
    "mean_scores",
    "pair_accuracy",
    "paper_size_results",
    "power",
    "preset",
    "published_scores",
    "read_params",
    "read_protocol",
    "remedy",
    "run_cell",
    "run_protocol",
    "score_pairs",
    "score_participants",
    "score_tests",
    "seed_spread",
    "simulate",
    "simulate_participants",
    "simulate_seeds",
    "trained_relations",
    "yields",
]
