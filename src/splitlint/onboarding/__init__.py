"""What `splitlint init` finds out about a project, and the edits that set it up."""
