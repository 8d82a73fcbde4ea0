"""The HTTP surface: thin handlers over the engine and the producers."""
