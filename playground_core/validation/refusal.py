"""What the user is told when their input can't be used."""


class Refusal(ValueError):
    """A sentence with the cause and what to do. Pages show only these: any other error is a bug.

    `key` is the key of the control that can fix it, if there is one.
    """

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key
