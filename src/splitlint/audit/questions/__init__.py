"""The five questions that an audit puts to each score, one module each, and their answers."""
