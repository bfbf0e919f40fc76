"""The ways to mend a finding. The planner says which are tried for each rule."""
