"""Run an experiment's jobs as notebooks, and keep what comes of them in a results folder."""
