"""The abstract domain: rows, tables, facts and the events of a trace. It knows no syntax."""
