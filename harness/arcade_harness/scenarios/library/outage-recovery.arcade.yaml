name: An outage outlasts the retries, then recovery
description: Two deliveries die. Recovery brings them back, more than a day old.
webhooks:
  receiver: {}
steps:
  - refuse: {duration: 28h}
  - emit
  - emit
  - advance: 28h
  - expect: {dead: 2, attempts: 16}
  - recover: {since: start}
  - expect: {succeeded: 2, ids: 2, effects: 2}
