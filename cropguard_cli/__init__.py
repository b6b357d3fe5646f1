"""The `cropguard` command: its options, and all that is printed."""
