"""The report that `stimeq score` writes on participants' logs."""

from stimeq_lib.studies.participants.figures import pair_maps, score_plot
from stimeq_lib.studies.participants.maps import participant_maps
from stimeq_lib.studies.participants.report import ParticipantsParams as Params
from stimeq_lib.studies.participants.report import save_tables
from stimeq_lib.studies.participants.tables import (
    blocks_table,
    group_table,
    individual_table,
    nodes_table,
    shortcuts_table,
    speed_table,
    strategy_counts,
    strategy_table,
    training_table,
)

__all__ = [
    "Params",
    "blocks_table",
    "group_table",
    "individual_table",
    "nodes_table",
    "pair_maps",
    "participant_maps",
    "save_tables",
    "score_plot",
    "shortcuts_table",
    "speed_table",
    "strategy_counts",
    "strategy_table",
    "training_table",
]
