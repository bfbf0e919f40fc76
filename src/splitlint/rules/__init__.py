"""One module a rule. Each reads the trace; none walks syntax or names a library."""
