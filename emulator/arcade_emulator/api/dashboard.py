"""Control routes that the dashboard needs beyond the others."""

from arcade_emulator.api.routing import RouteTable

routes = RouteTable()
