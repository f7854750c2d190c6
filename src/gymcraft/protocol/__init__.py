"""The GymCraft protocol: its actions, spaces and wire encoding, and the client's connection."""
