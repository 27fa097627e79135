"""The one error that the command line and the workflow show without a traceback."""


class InputError(ValueError):
    """A file, flag or setting is wrong. The message names the cause and the cure."""
