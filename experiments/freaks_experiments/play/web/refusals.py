"""Why a request is refused: a code for programs, its HTTP status, and a sentence for people."""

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


class RefusalError(Exception):
    """Ends a request with a `Problem`.

    Args:
        code: A key of `STATUSES`.
        detail: The cause. It may quote what the user sent.
    """

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code, self.detail = code, printable(detail[:_MAX_DETAIL])

    def response(self) -> JSONResponse:
        """What the client is sent."""
        return JSONResponse({"detail": self.detail, "code": self.code}, STATUSES[self.code])
