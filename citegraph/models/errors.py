"""How a call to a model, or any extractor, can fail."""

from citegraph.core.errors import CitegraphError

MOST_ERRORS_IN_A_ROW = 3
"""After this many of `RequestError`, the server is taken to be at fault."""


class EpisodeError(CitegraphError):
    """This episode can't be extracted, so it is `failed`. Others may still succeed."""


class LanguageError(EpisodeError):
    """The extractor does not read this language, so the episode is `unread`. Trying again would not help."""


class TooLongError(EpisodeError):
    """The text or the reply did not fit the model. A shorter text may."""


class FlaggedError(EpisodeError):
    """A content filter, or the model, refused something in the prompt."""


class RequestError(EpisodeError):
    """The server turned down or broke on one request. If it does so on every one, the episodes are not at fault."""

    def __init__(self, message: str, *, server_fault: bool) -> None:
        super().__init__(message)
        self.server_fault = server_fault


class ExtractorUnavailableError(CitegraphError):
    """No episode can be extracted for now, so the run stops and the rest stay `pending`."""
