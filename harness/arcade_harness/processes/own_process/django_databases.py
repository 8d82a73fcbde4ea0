"""The databases that Django's test runner, or pytest-django, has made. Their names tell them."""

import os
import sys

from arcade_harness.processes.guard.throwaway import Throwaway
from arcade_harness.relay.peer import Peer

_USUAL_PORTS = {"postgresql": 5432, "mysql": 3306}


def databases_for_tests() -> Throwaway:
    """Nothing, unless every database of Django's is one for tests, as two may share a server."""
    found = Throwaway()
    if "django.db" not in sys.modules or not sys.modules["django.conf"].settings.configured:
        return found
    for connection in sys.modules["django.db"].connections.all():
        settings = connection.settings_dict
        name, host = str(settings["NAME"]), settings["HOST"]
        is_for_tests = os.path.basename(name).startswith("test_") or "mode=memory" in name
        if not (is_for_tests or name == str(settings["TEST"]["NAME"])):
            return Throwaway()
        if connection.vendor == "sqlite":
            found.paths.append(os.path.realpath(name))
        elif port := int(settings["PORT"] or _USUAL_PORTS.get(connection.vendor, 0)):
            found.peers.append(Peer(host if host[:1] not in ("", "/") else "localhost", port))
            sockets = {
                "postgresql": [
                    f"{each}/.s.PGSQL.{port}" for each in (host, "/run/postgresql", "/tmp")
                ],
                "mysql": ["/run/mysqld"],
            }
            found.paths += map(os.path.realpath, sockets.get(connection.vendor, ()))
    return found


def is_driver_of_django(name: str) -> bool:
    connections = sys.modules["django.db"].connections.all()
    return any(getattr(each, "Database", None) is sys.modules[name] for each in connections)
