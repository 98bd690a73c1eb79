"""One module for each command, with a function `command`. Heavy imports go inside it."""
