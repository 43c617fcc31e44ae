"""Files that people and other programs write or read."""
