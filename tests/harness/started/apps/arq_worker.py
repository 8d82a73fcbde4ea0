"""`arq arq_worker.Worker`: a job that is safe to repeat, and is repeated if its store fails."""

import os

from arq import Retry
from arq.connections import RedisSettings
from redis import RedisError

PAY_ONCE = (
    "if redis.call('SET', KEYS[1], 1, 'NX') then redis.call('RPUSH', 'payments', KEYS[1]) end"
)


async def pay(context, webhook_id):
    if context["job_try"] <= int(os.environ.get("FAILED_TRIES", 0)):
        raise Retry
    try:
        await context["redis"].eval(PAY_ONCE, 1, f"inbox:{webhook_id}")
    except RedisError as error:
        raise Retry(defer=context["job_try"]) from error


class Worker:
    functions = [pay]
    max_tries = int(os.environ.get("MAX_TRIES", 1000))
    redis_settings = RedisSettings.from_dsn(os.environ["REDIS_URL"])
