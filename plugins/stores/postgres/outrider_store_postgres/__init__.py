"""Archive, index, records and queue in one PostgreSQL database, for many machines."""
