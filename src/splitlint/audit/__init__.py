"""What each score can be trusted for, read from the trace that `check` reads."""
