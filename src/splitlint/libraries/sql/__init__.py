"""SQL, as the table calls that say the same. Only a query that is met imports sqlglot."""
