"""The one exception that users need to catch."""


class KeygistError(Exception):
    """A fault in the input, the options or a model folder. The message says what to change."""
