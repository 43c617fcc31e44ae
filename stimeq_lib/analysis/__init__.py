"""What the responses mean: scores, the published table, and the paper's claims."""
