"""A package, so that functions have a module with a dot in its name."""
