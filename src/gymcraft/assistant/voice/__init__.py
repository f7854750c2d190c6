"""Voice input: see docs/voice.md."""
