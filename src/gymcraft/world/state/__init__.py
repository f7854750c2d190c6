"""World state: the records, the random number generator and the event log."""
