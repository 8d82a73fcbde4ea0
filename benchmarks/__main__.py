"""`python -m benchmarks [NAME...]` prints the table of docs/how-it-works/performance.md."""

import sys

from benchmarks import advances, fixture, growth, heavy, started_app, starting, throughput

MEASURES = [
    advances.delivered_fires,
    advances.ninety_days,
    advances.idle_triggers,
    throughput.intake,
    throughput.intake_of_peers,
    starting.start_up,
    fixture.one_test,
    starting.one_check,
    started_app.whole_check,
    started_app.example_checks,
    started_app.several_types,
    started_app.lagging_worker,
    growth.ten_times,
    growth.pending,
    growth.stored,
    growth.reading,
    growth.steady_state,
    heavy.health,
]

by_name = {measure.__name__: measure for measure in MEASURES}
if unknown := set(sys.argv[1:]) - set(by_name):
    sys.exit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join(by_name)}")
print("| Work | Ours | Beside | Ratio |\n|---|---|---|---|")
missed = []
for name in sys.argv[1:] or by_name:
    for row in by_name[name]():
        print(row, flush=True)
        if row.met is False:
            missed.append(row)
for row in missed:
    print(f"Not {row.target}: {row}", file=sys.stderr)
