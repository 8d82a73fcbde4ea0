"""A Redis list as a queue, with an inbox and a sweep. With an argument it is the worker."""

import os
import sys
import threading
import time
from contextlib import suppress

import redis
from receiving import serve

db = redis.from_url(os.environ["REDIS_URL"])
PAY_ONCE = """
if redis.call('SET', KEYS[1], 1, 'NX') then redis.call('RPUSH', 'payments', KEYS[1]) end
redis.call('SREM', 'not_done', ARGV[1])
"""


def receive(webhook_id):
    db.sadd("not_done", webhook_id)
    db.lpush("jobs", webhook_id)


def sweep():
    while True:
        time.sleep(300)
        with suppress(redis.RedisError):
            for webhook_id in db.smembers("not_done"):
                db.lpush("jobs", webhook_id)


while sys.argv[1:]:
    try:
        webhook_id = db.brpop("jobs")[1].decode()
        db.eval(PAY_ONCE, 1, f"inbox:{webhook_id}", webhook_id)
    except redis.RedisError:
        time.sleep(1)

threading.Thread(target=sweep, daemon=True).start()
serve(receive)
