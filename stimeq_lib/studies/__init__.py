"""Studies that run as one notebook. Each package holds its own experiment, analysis and figures."""
