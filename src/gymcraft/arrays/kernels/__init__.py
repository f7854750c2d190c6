"""The compiled step of a batch of worlds, and the records that it works on."""
