"""What the command line and the viewer call. The supported surface is the names in `auditor.__all__`."""
