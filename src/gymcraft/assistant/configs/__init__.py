"""The configs of mods and plugins. A format tells where each value stands, so an edit changes no more."""
