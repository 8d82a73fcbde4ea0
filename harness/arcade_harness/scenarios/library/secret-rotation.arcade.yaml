name: A secret rotation
description: Events come signed with the old secret, with both, and with the new one alone.
webhooks:
  receiver: {}
steps:
  - emit
  - rotate_secret
  - emit
  - advance: 24h
  - emit
  - expect: {succeeded: 3, attempts: 3, effects: 3}
