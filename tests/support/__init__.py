"""What many tests share: a real server process, a client for it, and a receiver."""

SECRET = "whsec_c2VjcmV0LWZvci1sb2NhbC10ZXN0cy1vbmx5IQ=="
NEXT_SECRET = "whsec_dGhlLW5leHQtc2VjcmV0LWZvci1sb2NhbC10ZXN0cw=="
START = "2026-01-05T12:00:00Z"
