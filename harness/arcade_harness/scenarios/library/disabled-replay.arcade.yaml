name: Disabled, then replay
description: Two events pass while the subscription is disabled. Replay delivers just those.
webhooks:
  receiver: {}
steps:
  - emit
  - disable
  - advance: 1h
  - emit
  - emit
  - advance: 2d
  - enable
  - expect: {deliveries: 1, succeeded: 1}
  - replay: {since: start}
  - expect: {succeeded: 3, attempts: 3, effects: 3}
