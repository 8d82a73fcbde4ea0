"""Grades a receiver: it acts and records first, and judges afterwards.

probes  ->  disturbances, in trials  ->  a receiver
                     |
                  history  ->  the judge  ->  verdicts  ->  the report
"""
