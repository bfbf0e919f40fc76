"""What a strategy is given, and the text edits and imports that it writes."""
