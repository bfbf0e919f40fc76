"""Text edits that remove a leak, planned on the tree and the trace."""
