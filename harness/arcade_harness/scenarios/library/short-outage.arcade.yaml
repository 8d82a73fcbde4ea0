name: A short outage
description: Three attempts fail, and the fourth arrives 35 minutes after the event.
webhooks:
  receiver: {}
steps:
  - fail: {times: 3, status: 503}
  - emit
  - drain
  - expect: {succeeded: 1, statuses: [503, 503, 503, 2xx], attempt_times: [0s, 5s, 5m5s, 35m5s]}
  - expect: {effects: 1}
