"""The folder of rule pages and library models, installed as `splitlint.knowledge`."""
