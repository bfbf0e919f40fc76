"""SPL6xx: the answer is among the inputs."""
