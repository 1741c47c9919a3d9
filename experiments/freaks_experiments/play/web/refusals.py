"""Why a request is refused: a code for programs, its HTTP status, and a sentence for people."""

import logging
from collections.abc import Mapping

from fastapi.responses import JSONResponse

from freaks_experiments.reports.printable import printable

STATUSES = {
    "no_token": 401,
    "foreign": 403,
    "secret": 403,
    "not_found": 404,
    "wrong_method": 405,
    "stale": 409,
    "busy": 409,
    "not_now": 409,
    "too_large": 413,
    "invalid": 422,
    "illegal_action": 422,
    "too_many": 429,
    "disk_failed": 500,
    "agent_failed": 502,
}

_MAX_DETAIL = 600
_log = logging.getLogger("freaks_experiments.play.web")


class RefusalError(Exception):
    """Ends a request with a `Problem`.

    Args:
        code: A key of `STATUSES`.
        detail: The cause. It may quote what the user sent.
        headers: Those that HTTP asks for with this status.
    """

    def __init__(self, code: str, detail: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(detail)
        self.code, self.detail, self._headers = code, printable(detail[:_MAX_DETAIL]), headers

    def response(self) -> JSONResponse:
        """What the client is sent."""
        return JSONResponse({"detail": self.detail, "code": self.code}, STATUSES[self.code], self._headers)


def withholding(cause: object, what: str) -> str:
    """Tells the server's owner a cause that may hold secrets or paths, and returns `what` for the client."""
    _log.warning("%s: %s", printable(what), printable(str(cause)))
    return f"{what}; the server's output says why"
