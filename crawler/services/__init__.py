"""Image search services: each one's API, read into results."""
