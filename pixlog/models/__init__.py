"""`pixlog solve` and `pixlog compare`."""
