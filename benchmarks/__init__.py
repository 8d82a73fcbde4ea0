"""Measures the emulator beside floors and peers, by the method that the manual gives."""
