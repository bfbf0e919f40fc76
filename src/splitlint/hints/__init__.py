"""What names suggest. They are weak evidence, for where provenance ends and for intent."""
