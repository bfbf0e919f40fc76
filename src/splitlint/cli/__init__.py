"""The command line. Each command is a module with a `command`, named in `main.COMMANDS`."""
