"""Changes to many blocks at once: boxes, templates and structures."""
