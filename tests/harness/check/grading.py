"""How these tests run the check, and read its report."""

from tests.support import SECRET

DATA = {"order_id": 7, "project_id": "proj_123"}


def check(arcade, shop, receiver=None, data=DATA):
    return arcade.check(
        receiver or shop,
        "order.paid",
        data,
        secret=SECRET,
        effects=shop.count,
        effects_wait=0.05,
        break_handler=shop.broken,
    )


def outcomes(report):
    return {probe.name: probe.outcome for probe in report.probes}


def findings(report):
    return {name: word for name, word in outcomes(report).items() if word in ("failed", "warning")}


def named(report, outcome):
    return {probe.name: probe.detail for probe in report.probes if probe.outcome == outcome}
