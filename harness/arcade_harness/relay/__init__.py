"""A port on loopback between the app and one of its stores, where a step can be seen and broken."""
