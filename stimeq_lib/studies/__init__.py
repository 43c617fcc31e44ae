"""The companion studies. Each package holds its own models, analysis and figures."""
