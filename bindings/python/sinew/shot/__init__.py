"""Shot files, and what the command line does with them. This needs the package's `cli` extra."""
