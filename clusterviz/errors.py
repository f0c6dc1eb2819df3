"""The one error that users are meant to see."""


class InputError(ValueError):
    """Something the user can mend. The message names the cause and the way out."""
