name: A lost response
description: The receiver's answer is lost, so the same delivery comes again.
webhooks:
  receiver: {}
steps:
  - lose_response
  - emit
  - advance: 5s
  - expect: {succeeded: 1, statuses: [null, 2xx], ids: 1, effects: 1}
