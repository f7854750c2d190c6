"""`gymcraft eval`: many episodes in parallel, kept in a folder that a later run goes on with."""
