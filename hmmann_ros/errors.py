"""The error that users see."""


class HmmannError(ValueError):
    """Bad input. The message is one line that names the cause and the fix."""


def one_line(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return " ".join(str(error).split("\n"))
