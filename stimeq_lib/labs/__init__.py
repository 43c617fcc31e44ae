"""Other programs' files: designs out to people, and their logs back in."""
