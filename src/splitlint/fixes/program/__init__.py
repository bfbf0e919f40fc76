"""What the syntax of one file shows: definitions and uses, row identity, types of tables."""
