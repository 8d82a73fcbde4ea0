name: Events out of order
description: >-
  The first event arrives after the second, and both must take effect. Whether the late one
  overwrites newer state is not shown; the check's late_event probe does that.
webhooks:
  receiver: {}
steps:
  - delay: {seconds: 10m}
  - emit: {as: first}
  - advance: 1m
  - emit: {as: second}
  - drain
  - expect: {succeeded: 2, order: [second, first], effects: 2}
