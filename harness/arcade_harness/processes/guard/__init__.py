"""Keeps a run from changing anything that the user had before it.

The preloaded library asks before a process connects or changes a file. A program on our clock may
reach only what is throwaway, from its first instruction. An app on real time may reach any store
and any file. The answer never depends on how far the clock has moved.
"""
