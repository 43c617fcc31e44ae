"""From a params file, through papermill, to a results folder."""
