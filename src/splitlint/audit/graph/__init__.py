"""The data-flow graph of a program, and its layout on the page."""
