"""Common shapes of modelling code, and the rewrites of them that strategies share."""
