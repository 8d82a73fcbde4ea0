"""The config file: what it may say, and how it fills a world."""
