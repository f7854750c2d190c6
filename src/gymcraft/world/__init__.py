"""The embedded world: Minecraft 1.21.1 as records and compiled kernels. Private to the package."""
