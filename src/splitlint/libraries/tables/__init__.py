"""The algebra of tables: indexing, assignment, masks, arithmetic and concatenation."""
