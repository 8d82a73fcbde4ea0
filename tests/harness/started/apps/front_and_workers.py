"""As with nginx and php-fpm, one process listens on the port and others do the work.

As a script it is that front. `gunicorn --bind unix:$TMPDIR/workers front_and_workers:app` is
the rest.
"""

import os
import socket

import redis
from receiving import serve

PAY_ONCE = "if redis.call('SET', KEYS[1], 1, 'NX') then redis.call('INCR', 'paid') end"


def app(environ, start_response):
    with redis.from_url(os.environ["REDIS_URL"]) as db:
        db.eval(PAY_ONCE, 1, f"inbox:{environ['QUERY_STRING']}")
    start_response("204 No Content", [])
    return []


def pass_on(webhook_id):
    with socket.socket(socket.AF_UNIX) as worker:
        worker.connect(f"{os.environ['TMPDIR']}/workers")
        worker.sendall(f"GET /?{webhook_id} HTTP/1.0\r\n\r\n".encode())
        if b" 204 " not in worker.recv(1024):
            raise ConnectionError


if __name__ == "__main__":
    serve(pass_on)
