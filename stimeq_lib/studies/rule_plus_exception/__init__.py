"""Rule-plus-exception learning (Denton, Kruschke & Erickson, 2008): can exemplars extrapolate by rule?"""

from stimeq_lib.studies.rule_plus_exception import figures, tables
from stimeq_lib.studies.rule_plus_exception.analysis import Study
from stimeq_lib.studies.rule_plus_exception.params import CategoryParams as Params
from stimeq_lib.studies.rule_plus_exception.playground import Playground

__all__ = ["Params", "Playground", "Study", "figures", "tables"]
