"""Voice input: recording, the push-to-talk key, and transcription."""
