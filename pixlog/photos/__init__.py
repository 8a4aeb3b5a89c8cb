"""`pixlog teach`, `detect`, `evaluate`, `index` and `query`."""
