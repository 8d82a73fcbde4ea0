"""Celery on Redis. As a script it receives events. With SWEEPS it keeps an inbox, and sweeps it."""

import os
import threading
import time
from contextlib import suppress

import redis
from celery import Celery
from receiving import serve

queue = Celery(broker=os.environ["REDIS_URL"])
queue.conf.update(task_acks_late=True, task_reject_on_worker_lost=True)
db = redis.from_url(os.environ["REDIS_URL"])
PAY_ONCE = """
if redis.call('SET', KEYS[1], 1, 'NX') then redis.call('RPUSH', 'payments', KEYS[1]) end
redis.call('SREM', 'not_done', ARGV[1])
"""


@queue.task(name="pay", autoretry_for=[redis.RedisError])
def pay(webhook_id):
    db.eval(PAY_ONCE, 1, f"inbox:{webhook_id}", webhook_id)


def receive(webhook_id):
    if os.environ.get("SWEEPS"):
        db.sadd("not_done", webhook_id)
    pay.delay(webhook_id)


def sweep():
    while True:
        time.sleep(300)
        with suppress(Exception):
            for webhook_id in db.smembers("not_done"):
                pay.delay(webhook_id.decode())


if __name__ == "__main__":
    if os.environ.get("SWEEPS"):
        threading.Thread(target=sweep, daemon=True).start()
    serve(receive)
