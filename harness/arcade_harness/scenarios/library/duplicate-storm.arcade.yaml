name: A duplicate storm
description: One event arrives five times in turn, and another five times at once.
webhooks:
  receiver: {}
steps:
  - duplicate: {copies: 5}
  - emit
  - expect: {succeeded: 1, statuses: [2xx, 2xx, 2xx, 2xx, 2xx], effects: 1}
  - duplicate: {copies: 5, at_once: true}
  - emit
  - drain
  - expect: {succeeded: 2, ids: 2, effects: 2}
