"""Who may do what, and what must wait for the owner."""
