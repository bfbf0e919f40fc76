"""Libraries that call the project's own functions: executors, workflow runners and trainers."""
