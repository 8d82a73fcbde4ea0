"""A logger for aiohttp's servers that says nothing."""

import logging

# aiohttp logs a malformed request with a traceback that quotes its headers, keys included.
SILENT = logging.Logger("silent", level=logging.CRITICAL + 1)
