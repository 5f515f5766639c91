"""The error that users see."""


class HmmannError(ValueError):
    """Bad input. The message is one line that names the cause and the fix."""
