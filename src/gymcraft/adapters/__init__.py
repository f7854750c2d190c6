"""Adapters from `gymcraft.make_text` to other libraries. Each needs the extra of its name."""
