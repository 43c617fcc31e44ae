"""Stimulus control in a three-layer network.

Ghirlanda, S. & Enquist, M. (1998). Artificial neural networks as models of stimulus control.
Animal Behaviour, 56, 1383-1389.
"""

from stimeq_lib.studies.stimulus_control import figures, tables
from stimeq_lib.studies.stimulus_control.experiments import discriminate
from stimeq_lib.studies.stimulus_control.explorer import GradientExplorer as Explorer
from stimeq_lib.studies.stimulus_control.params import ControlParams as Params
from stimeq_lib.studies.stimulus_control.results import replicate
from stimeq_lib.studies.stimulus_control.stimuli import Signal

__all__ = ["Explorer", "Params", "Signal", "discriminate", "figures", "replicate", "tables"]
