"""RSS and Atom as a list of entries."""
