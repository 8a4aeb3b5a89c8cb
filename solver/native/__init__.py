"""The compiled engine. Its search is compiled or loaded when `engine` is imported."""
