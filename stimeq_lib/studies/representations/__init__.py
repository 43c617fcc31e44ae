"""What the networks learned: how alike their vectors for the stimuli are, before and after training."""

from stimeq_lib.studies.representations.clustering import measure_clustering
from stimeq_lib.studies.representations.figures import clustering_plot, stimulus_maps
from stimeq_lib.studies.representations.similarity import RepresentationsParams as Params
from stimeq_lib.studies.representations.similarity import record_similarities

__all__ = ["Params", "clustering_plot", "measure_clustering", "record_similarities", "stimulus_maps"]
