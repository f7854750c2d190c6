"""A task behind the GymCraft protocol, in-process or over gRPC. Private to the package."""
