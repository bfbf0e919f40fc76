"""Plain records that every layer shares. Nothing here imports LibCST."""
