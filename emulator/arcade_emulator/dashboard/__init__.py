"""The dashboard: static files, and a client of the API like any other."""

from aiohttp import web


def add_dashboard(app: web.Application) -> None:
    """Adds the routes under /dashboard."""
