"""The errors that vidas raises on purpose."""


class VidasError(Exception):
    """Something that the user can put right. The message names the cause and the fix."""
