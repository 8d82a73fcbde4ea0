"""Containers of the user's image, and the layer that lets the harness run in one."""
