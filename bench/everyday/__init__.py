"""Times everyday loop nests through `tilewright cc`, against their plain build."""
