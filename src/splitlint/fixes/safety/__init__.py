"""Decides whether an edit changes anything but scores."""
