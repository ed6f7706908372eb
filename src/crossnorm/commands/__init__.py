"""The subcommands of `crossnorm`."""
