"""The archive's tables."""

SCHEMA = "select"
