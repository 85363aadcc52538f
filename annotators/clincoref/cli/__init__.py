"""The clincoref command, one module a subcommand."""
