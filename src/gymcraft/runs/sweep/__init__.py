"""`gymcraft eval`: many episodes in parallel, stored in a folder from which a later run can resume."""
