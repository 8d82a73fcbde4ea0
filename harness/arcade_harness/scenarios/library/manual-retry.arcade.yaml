name: A manual retry
description: The receiver handled a delivery that died all the same. It is retried by hand.
webhooks:
  receiver: {}
steps:
  - lose_response
  - fail: {times: 7, status: 502}
  - emit
  - drain
  - expect: {dead: 1, attempts: 8}
  - retry
  - expect: {succeeded: 1, attempts: 9, ids: 1, effects: 1}
