"""Every route that takes an API key."""

from arcade_emulator.api import (
    accounts,
    authorizations,
    events,
    faults,
    ingress,
    providers,
    schedules,
    triggers,
    webhooks,
    worlds,
)

ROUTES = [
    *accounts.routes,
    *authorizations.routes,
    *events.routes,
    *faults.routes,
    *ingress.routes,
    *providers.routes,
    *schedules.routes,
    *triggers.routes,
    *webhooks.routes,
    *worlds.routes,
]
