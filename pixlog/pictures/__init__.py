"""`pixlog recall` and `pixlog complete`."""
