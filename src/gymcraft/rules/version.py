"""The version of the embedded world's rules. Within one version, a seed and actions fix every bit."""

RULES_VERSION = 5  # raise it when the same seed and actions would go otherwise
