"""A stated answer against its evidence, and the record of that check."""
