"""Every route that takes an API key."""

from arcade_emulator.api import (
    accounts,
    authorizations,
    dashboard,
    events,
    faults,
    followers,
    ingress,
    providers,
    schedules,
    started_app,
    tools,
    triggers,
    webhooks,
    worlds,
)

ROUTES = [
    *accounts.routes,
    *authorizations.routes,
    *dashboard.routes,
    *events.routes,
    *followers.routes,
    *faults.routes,
    *ingress.routes,
    *providers.routes,
    *schedules.routes,
    *started_app.routes,
    *tools.routes,
    *triggers.routes,
    *webhooks.routes,
    *worlds.routes,
]
