"""What is shown: designs and their matching-to-sample trials."""
