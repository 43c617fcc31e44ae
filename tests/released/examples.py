"""Small objects, made as a user's program would make them. The records are keyed by expressions in these."""

import os
from collections import ChainMap
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import yaml

import stimeq_lib as sq
from stimeq_lib import views
from stimeq_lib.studies import (
    participants,
    protocol,
    representations,
    rule_plus_exception,
    sequential_training,
    stimulus_control,
)
from tests.released.inputs.lab_agents import Rote, Tally
from tests.released.workbook import stimeq

PACKAGES = {
    "sq": sq,
    "views": views,
    "report": participants,
    "protocols": protocol,
    "representations": representations,
    "rpe": rule_plus_exception,
    "sequential": sequential_training,
    "sc": stimulus_control,
}
FFN = {"hidden_units": 16, "learning_rate": 0.01, "max_epochs": 4, "batch_size": 16}
TRANSFORMER = {"width": 8, "blocks": 1, "heads": 2, "steps": 4, "log_every": 1, "learning_rate": 0.01}
NETWORKS = {"ffn": FFN, "gpt": TRANSFORMER, "bert": TRANSFORMER}
OTHER_AGENTS = ["probabilistic", "eps", "e-eps", "hebbian", "contrastive", "ideal-select", "ideal-reject"]

NAMES = {
    "design": "sq.Design('LS', 'select-reject', 'standard', classes=3, members=3)",
    "paper": "sq.Design('LS', 'select-reject', 'biased')",
    "controls": "sq.read_params('inputs/controls.yml').designs()[0]",
    "run": "sq.simulate(design, 'ffn', FFN, device='cpu')",
    "outcome": "sq.run_cell(design, 'probabilistic', seeds=2)",
    "results": "sq.Results()",
    "reading": "sq.read_protocol('inputs/reading.yml')",
    "chain": "sq.read_protocol('inputs/chain.yml')",
    "cohort": "sq.run_protocol(reading, ['probabilistic', 'hebbian'], seeds=2)",
    "exported": "sq.export_design(reading, participants=5)",
    "simulated": "sq.simulate_participants(exported)",
    "people": "sq.score_participants(reading, 'logs/reading.csv')",
    "sequential_params": "params_of(sequential, 'sequential_training')",
    "counts": "sequential.train_sample_by_sample(sequential_params)",
    "vector_params": "params_of(representations, 'representations', agents=NETWORKS)",
    "similarities": "representations.record_similarities(vector_params)",
    "stored_vector_params": "representations.Params.stored_in('outputs/representations')",
    "stored_similarities": "pd.read_parquet('outputs/representations/similarities.parquet')",
    "study": "rpe.Study(params_of(rpe, 'rule_plus_exception', orders_1998=2, recovery_seeds=1))",
    "sc_params": "params_of(sc, 'stimulus_control')",
    "gradients": "sc.replicate(sc_params)",
    "group": "sc.discriminate(sc_params, sc.Signal(20, 0.6), sc.Signal(22, 0.6), two_stage=True)",
}


def params_of(study, name, **changes):
    keys = yaml.safe_load(Path(f"inputs/{name}.yml").read_text())
    del keys["study"]
    return study.Params.checked(keys | changes)


class Examples(dict):
    """Evaluates expressions, in a workbook's folder. Each of `NAMES` is made when it is first used."""

    def __init__(self):
        settings = {"FFN": FFN, "TRANSFORMER": TRANSFORMER, "NETWORKS": NETWORKS}
        tools = {"Rote": Rote, "Tally": Tally, "params_of": params_of, "pd": pd, "stimeq": stimeq}
        super().__init__(PACKAGES | settings | tools)

    def __missing__(self, name):
        self[name] = self(NAMES[name])
        return self[name]

    def __call__(self, expression, **names):
        with patch.dict(os.environ):
            return eval(expression, {}, ChainMap(names, self))
