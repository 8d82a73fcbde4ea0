name: The retention edge
description: An event exactly 90 days old is replayed. One a second older is gone.
webhooks:
  receiver: {}
steps:
  - disable
  - emit: {as: too_old}
  - advance: 1s
  - emit: {as: oldest_kept}
  - advance: 90d
  - enable
  - replay: {since: start}
  - expect: {deliveries: 1, order: [oldest_kept], effects: 1}
