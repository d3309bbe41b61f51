"""Reading and rewriting files and directories, for `kospace space` and `check`, and `hashseg`."""
