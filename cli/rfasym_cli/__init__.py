"""The rfasym command, one module a subcommand: parse, call the library, print."""
