"""What all commands share: results, notices, progress and Ctrl-C."""
