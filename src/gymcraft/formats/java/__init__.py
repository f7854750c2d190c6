"""The network protocol of Minecraft Java Edition: its packets, and the stream that carries them."""
