"""Constants of a problem that certainly hold."""
