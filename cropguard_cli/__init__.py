"""The `cropguard` command: one thin file a command."""
