"""The bugs that several probes can find, each in one wording."""

from arcade_harness.check.report.verdicts import Harm
from arcade_harness.inputs.arguments import option

ONE_TRANSACTION = (
    "insert the webhook-id under a unique constraint and do the work in one transaction "
    "(in Redis, one script)"
)
INBOX_AND_SWEEP = (
    "store the event in an inbox row before you answer, mark the row done in the same transaction "
    "as the work, and let a sweep enqueue again each row that is not done"
)

RECORDS_ID_FIRST = Harm(
    "the id is recorded apart from the work, so after a crash or a failure the retry is taken for "
    "a duplicate",
    ONE_TRANSACTION,
    "records the id apart from the work",
)
WORKS_BEFORE_RECORDING = Harm(
    "the work is done before it is recorded, so after a fault between the two it is done again",
    ONE_TRANSACTION,
    "does the work before it records the id",
)
HIDES_FAILURE = Harm(
    "it answers 2xx when a step has failed, so Arcade never retries",
    "answer 500 when a step fails, and keep the id and the work in one transaction",
    "answers 2xx when its work has failed",
)
ANSWERS_TOO_SOON = Harm(
    "it has answered, so Arcade never retries, and a crash or a failure takes the only copy of "
    "the event with it",
    f"do the work before you answer; or {INBOX_AND_SWEEP}",
    "answers before the event is safe",
)
NEVER_RECOVERS = Harm(
    "after a crash or a failure it refuses the event until Arcade gives up",
    "connect again after a lost connection, and let every claim on an id lapse",
    "refuses an event for good after a fault",
)
LOOKS_THEN_RECORDS = Harm(
    "it looks for the id and records it in two steps, so copies that overlap both do the work",
    ONE_TRANSACTION,
    "looks for the id and records it in two steps",
)
LOSES_COPIES = Harm(
    "copies that overlap make it lose the event",
    ONE_TRANSACTION,
    "loses an event whose copies overlap",
)
LOSES_UPDATES = Harm(
    "two events that overlap read the same value, and one overwrites the other's work",
    "change shared state in one statement, such as `SET n = n + 1` or INCR, or under a lock; keep "
    "nothing of one request in a variable that others share",
    "lets events that overlap overwrite each other's work",
)
MIXES_EVENTS = Harm(
    "when events overlap, one of them is handled with the data of another",
    "keep nothing of a request in a variable that others share, such as a global or a field of "
    "the handler; pass the event along as an argument",
    "handles one event with the data of another",
)
COMES_LATE = Harm(
    "after such a fault the event waits for more than three hours",
    "none, if that is soon enough. Otherwise shorten the lease, or let the sweep run more often",
    "needs hours to make up for a fault",
)
REPEATS_LATER = Harm(
    "work that was done is done again, with no new delivery to cause that",
    "mark each event as done in the same transaction as its work, and let no job take it again",
    "does finished work again later",
)
ACCEPTS_COPY_TOO_SOON = Harm(
    "a copy gets a 2xx while the first is in hand; when the first then fails, Arcade does not "
    "retry and the event is lost",
    "make the copy wait for the first, as a unique constraint does, or answer it 409",
    "answers a copy with 2xx while the first is in hand",
)
OVERTAKES_COMMIT = Harm(
    "when this step is slow, a worker takes the job first, finds nothing to do, and drops it",
    "put the job in its queue only after the commit, and let a sweep enqueue each row "
    "that is not done",
    "lets a job overtake its commit",
)
GIVES_UP = Harm(
    "it has answered, so Arcade never retries, and its own tries end within a minute",
    "back off between tries and go on for hours, or let a sweep take up again each row "
    "that is not done",
    "gives an event up within a minute",
)
IGNORES_TOOL_ERROR = Harm(
    "a tool reports its own failure inside a 200, and that is taken for success",
    "read `success` in the answer. If it is false, raise, so that the work is tried again",
    "ignores a tool's error",
)
IGNORES_STATUS = Harm(
    "a service's error is taken for its answer, so the event is done with and its work is not",
    "look at the status. After a 429 or a 5xx, raise, so that the work is tried again",
    "ignores a service's error",
)
CHANGES_KEY = Harm(
    "the repeat of a call has another Idempotency-Key, so the service does the work twice",
    "make the key from the webhook-id, so that it is the same in every try",
    "changes a call's Idempotency-Key",
)
LOSES_PLAIN_EVENTS = Harm(
    "it acknowledges some events and does not act on them, with no fault to cause that",
    "read its log. Answer 2xx only when the work is done or safely stored, and deduplicate by the "
    "whole webhook-id",
    "loses plain events",
)


def chosen_loss() -> Harm:
    return Harm(
        "a fault between the record and the call loses the event",
        f"none, since {option('at_most_once')} declares that choice. Look now and then for records "
        "whose call was never made",
        "may lose a call that it has recorded",
    )
