"""The language server. Only `splitlint server` imports this package, and with it pygls."""
