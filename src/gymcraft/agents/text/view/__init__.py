"""The observations above the tier raw, which are written for deciding what to do next."""
