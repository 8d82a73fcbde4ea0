"""Measures the emulator beside floors and peers. docs/performance.md has the method."""
