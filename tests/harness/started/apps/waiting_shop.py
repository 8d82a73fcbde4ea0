"""`python waiting_shop.py WAIT`: keeps ids for KEEP_DAYS, and sweeps after each such wait."""

import ctypes
import os
import select
import signal
import socket
import sys
import threading
import time

from receiving import KEEP_SECONDS, pay_in_file, serve

libc = ctypes.CDLL(None)
noted_at = {}


def timespecs(*seconds):
    return (ctypes.c_long * (2 * len(seconds)))(*(part for each in seconds for part in (each, 0)))


def on_a_silent_socket():
    one, other = socket.socketpair()
    with one, other:
        select.select([one], [], [], 30)


def on_a_timerfd():
    timer = libc.timerfd_create(time.CLOCK_MONOTONIC, 0)
    libc.timerfd_settime(timer, 0, timespecs(0, 3600), None)
    os.read(timer, 8)
    os.close(timer)


def on_the_alarm():
    signal.setitimer(signal.ITIMER_REAL, 3600)
    signal.sigwait([signal.SIGALRM])


def past_the_library():
    ctypes.CDLL("libc.so.6").nanosleep(timespecs(3600), None)


def on_a_timerfd_past_the_library():
    own = ctypes.CDLL("libc.so.6")
    timer = own.timerfd_create(time.CLOCK_MONOTONIC, 0)
    own.timerfd_settime(timer, 0, timespecs(0, 3600), None)
    os.read(timer, 8)


def among_400_sleepers():
    while threading.active_count() < 400:
        for wait in (time.sleep, threading.Event().wait):
            threading.Thread(target=for_ever, args=[wait], daemon=True).start()
    time.sleep(3600)


def for_ever(wait):
    while True:
        wait(3600)


def sweep(wait):
    while True:
        wait()
        for webhook_id, at in list(noted_at.items()):
            if time.time() - at > KEEP_SECONDS:
                del noted_at[webhook_id]


def handle(webhook_id):
    if webhook_id not in noted_at:
        noted_at[webhook_id] = time.time()
        pay_in_file(webhook_id)


signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
threading.Thread(target=sweep, args=[globals()[sys.argv[1]]], daemon=True).start()
serve(handle)
