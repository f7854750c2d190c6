"""The subcommands of `gymcraft`."""
