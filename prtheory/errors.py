"""The one exception that the command line shows without a traceback."""


class InputError(ValueError):
    """Bad input. The message names the cause and the mend."""
