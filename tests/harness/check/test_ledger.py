"""The ledger, as tables of histories. Nothing here needs a store or a receiver."""

import pytest

from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.history.entries import Change, Read, Sent
from arcade_harness.check.history.ledger import Ledger
from arcade_harness.check.history.message import Message
from arcade_harness.inputs.sources import Source

PAID, RECEIPTS = Source("paid", "store"), Source("receipts", "store")
REPLIES = Source("Gmail.ReplyToEmail", "unnamed tool")
ORDERS = {"msg_aaaa": "1000000001", "msg_bbbb": "1000000002", "msg_cccc": "1000000003"}
A, B, C = ORDERS


def sent(id, status=204, is_valid=True, like=None):
    return Sent(Message(id, b"", (ORDERS[like or id],)), PostResult(status_code=status), is_valid)


def rows(*came, went=(), source=PAID):
    return Read((Change(source, came, went),))


def outcome_of(*entries, earlier=(), per_event=1):
    history = [Read((Change(PAID),)), *earlier]
    return Ledger([*history, *entries], per_event).outcome(len(history))


def named(misses):
    return [id for miss in misses for id in miss.events]


@pytest.mark.parametrize(
    ("row", "holds_mark"),
    [
        ("7|1000000001|paid", True),
        ("ord_1000000001", True),
        ("1000000001.0", True),
        ("MSG_AAAA", True),
        ("21000000001", False),
        ("10000000012", False),
    ],
)
def test_a_number_may_have_a_prefix_but_no_digit_beside_it(row, holds_mark):
    [lost] = outcome_of(sent(A), sent(B), rows(row)).lost
    assert (lost.events, lost.is_named) == (((B,), True) if holds_mark else ((A, B), False))


def test_the_right_count_of_the_wrong_rows_is_a_mix():
    outcome = outcome_of(sent(A), sent(B), rows("1|1000000002", "2|1000000002"))
    assert (named(outcome.lost), named(outcome.doubled), outcome.is_mixed) == ([A], [B], True)


@pytest.mark.parametrize("in_one_reading", [True, False])
def test_a_row_with_one_events_id_and_anothers_order_is_a_mix(in_one_reading):
    earlier = [sent(A), rows("msg_aaaa|1000000001")]
    crossed, own = "msg_bbbb|1000000003", "msg_cccc|1000000003"
    readings = [rows(crossed, own)] if in_one_reading else [rows(crossed), rows(own)]
    assert outcome_of(sent(B), sent(C), *readings, earlier=earlier).is_mixed


@pytest.mark.parametrize(
    "came",
    [
        ("msg_bbbb|1000000003", "msg_cccc|1000000002"),
        ("msg_bbbb|1000000001", "msg_cccc|1000000001"),
        ("msg_bbbb|1000000003|msg_aaaa", "msg_cccc|1000000003|msg_bbbb"),
    ],
    ids=["swapped", "always-the-first", "with-references"],
)
def test_an_event_that_has_anothers_data_for_its_own_is_a_mix(came):
    earlier = [sent(A), rows("msg_aaaa|1000000001")]
    assert outcome_of(sent(B), sent(C), rows(*came), earlier=earlier).is_mixed


def test_a_row_with_no_mark_lacks_the_data_that_the_first_one_had():
    outcome = outcome_of(sent(B), rows("2|"), earlier=[sent(A), rows("1|1000000001")])
    assert (named(outcome.lacking_data), outcome.is_mixed) == ([B], False)


def test_rows_that_name_their_successor_are_neither_doubled_nor_mixed():
    came = ("1000000001|1000000002", "1000000002|1000000003", "1000000003|")
    earlier = [sent(A), rows("1000000001|")]
    outcome = outcome_of(sent(B), sent(C), rows(*came, went=("1000000001|",)), earlier=earlier)
    assert (outcome.is_exact, outcome.is_mixed) == (True, False)


def test_a_uuid_is_a_mark_without_its_dashes_too():
    uuid = "0b9f3c52-7a1e-4d2b-9c6f-5e8a7d4b3c21"
    event = Sent(Message(A, b"", (uuid,)), PostResult(status_code=204))
    [lost] = outcome_of(event, sent(B), rows(uuid.replace("-", ""))).lost
    assert (lost.events, lost.is_named) == ((B,), True)


def test_a_digest_is_one_effect_of_each_of_its_events():
    outcome = outcome_of(sent(A), sent(B), rows("1000000001, 1000000002"))
    assert (outcome.is_exact, outcome.is_mixed) == (True, False)


def test_rows_that_refer_to_the_one_before_are_neither_doubled_nor_mixed():
    earlier = [sent(A), rows("1000000001|")]
    chain = rows("1000000002|1000000001", "1000000003|1000000002")
    outcome = outcome_of(sent(B), sent(C), chain, earlier=earlier)
    assert (outcome.is_exact, outcome.is_mixed) == (True, False)


@pytest.mark.parametrize(
    "change",
    [
        rows("1000000001|shipped", went=("1000000001|paid",)),
        rows(went=("1000000001|paid",)),
    ],
)
def test_a_row_that_changes_or_is_pruned_is_no_new_effect_and_no_loss(change):
    assert outcome_of(sent(A), rows("1000000001|paid"), change).is_exact


def test_a_row_that_comes_again_after_it_was_pruned_is_a_double():
    earlier = [sent(A), rows("1000000001"), rows(went=("1000000001",))]
    assert named(outcome_of(sent(A), rows("1000000001"), earlier=earlier).doubled) == [A]


def test_a_row_that_gains_its_mark_later_counts_once():
    assert outcome_of(sent(A), rows("7|"), rows("7|1000000001", went=("7|",))).is_exact


def test_the_prune_of_older_rows_hides_no_effect():
    assert outcome_of(sent(A), rows("1000000001", went=("old", "older"))).is_exact


def test_each_event_has_to_show_in_each_source():
    outcome = outcome_of(rows(source=RECEIPTS), sent(A), rows("1000000001"))
    assert str(outcome) == "1 effect missing in receipts, for msg_aaaa"


def test_the_effect_of_a_forgery_is_unexpected_and_makes_up_for_no_loss():
    outcome = outcome_of(sent(A), sent(B, 400, is_valid=False), rows("1000000002"))
    assert (named(outcome.lost), named(outcome.unexpected)) == ([A], [B])


def test_an_event_that_got_only_errors_may_take_effect_or_not():
    assert outcome_of(sent(A, 500), sent(B, 500), rows("1000000001")).is_exact


def test_the_late_effect_of_an_earlier_event_is_not_this_ones():
    outcome = outcome_of(sent(B), rows("1000000001"), earlier=[sent(A), Read()])
    assert (named(outcome.lost), outcome.doubled) == ([B], [])


def test_an_earlier_event_that_takes_effect_again_is_found():
    history = [rows(), sent(A), rows("1|1000000001"), sent(B), rows("2|1000000001", "1000000002")]
    assert named(Ledger(history).doubled_unasked(3, judged=set())) == [A]


def test_equal_data_under_another_id_does_not_hide_a_later_mix():
    earlier = [sent(A), rows("msg_aaaa|1000000001"), sent("msg_twin", is_valid=False, like=A)]
    earlier.append(rows("msg_twin|1000000001"))
    crossed = rows("msg_bbbb|1000000003", "msg_cccc|1000000003")
    assert outcome_of(sent(B), sent(C), crossed, earlier=earlier).is_mixed


@pytest.mark.parametrize(("calls", "is_repeated"), [(0, False), (2, False), (3, True)])
def test_a_tool_that_no_option_names_may_be_called_as_often_as_for_the_first_event(
    calls, is_repeated
):
    earlier = [sent(A), rows("1000000001"), rows("hello", "bye", source=REPLIES)]
    replies = rows(*["hello"] * calls, source=REPLIES)
    outcome = outcome_of(sent(B), rows("1000000002"), replies, earlier=earlier)
    assert (outcome.is_exact, bool(outcome.doubled)) == (True, is_repeated)


def test_a_part_of_an_events_effects_is_counted_in_whole_numbers():
    outcome = outcome_of(sent(A), rows("1|1000000001", "2|1000000001"), per_event=3)
    assert str(outcome) == "1 effect missing in paid, for msg_aaaa"
