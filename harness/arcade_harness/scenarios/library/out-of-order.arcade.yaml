name: Events out of order
description: The first event is held back, and arrives after the second.
webhooks:
  receiver: {}
steps:
  - delay: {seconds: 10m}
  - emit: {as: first}
  - advance: 1m
  - emit: {as: second}
  - drain
  - expect: {succeeded: 2, order: [second, first], effects: 2}
