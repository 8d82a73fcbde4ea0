"""The engine: a clock, a timeline, a store and the delivery of events. No HTTP server here."""
