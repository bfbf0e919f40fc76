"""Runs the interpreter, puts the rules to its trace, and weighs what they find."""
