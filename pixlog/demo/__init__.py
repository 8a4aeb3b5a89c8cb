"""`pixlog demo`."""
