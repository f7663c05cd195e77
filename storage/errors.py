"""The errors that people see. They live in the lowest layer so that every layer can raise them."""


class PicsenseError(Exception):
    """A failure whose message is one line naming the cause and the mend."""


class UsageError(PicsenseError):
    """A wrong call or query."""


class UnknownError(UsageError):
    """An id or name that the collection does not have."""


class TransientError(PicsenseError):
    """A failure that may pass, such as a download that broke off. A task that raises it is tried again."""


def is_interrupt(error: BaseException | None) -> bool:
    """Whether Ctrl-C is behind an error. Compiled code wraps it, and DuckDB may raise a bare error in its place."""
    return error is not None and (
        isinstance(error, KeyboardInterrupt)
        or (isinstance(error, RuntimeError) and error.args == ("Query interrupted",))
        or is_interrupt(error.__cause__ or error.__context__)
    )
