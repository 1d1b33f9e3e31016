"""The errors that vidas raises on purpose."""


class VidasError(Exception):
    """Something that the user can put right. The message names the cause and the fix."""


class NotFoundError(VidasError):
    """The store has nothing by that name or number."""
