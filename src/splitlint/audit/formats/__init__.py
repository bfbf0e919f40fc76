"""An audit as text, Markdown, JSON or a web page."""
