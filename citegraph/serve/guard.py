"""Who may talk to the web server, and the headers on everything that it sends."""

import base64
import binascii
import hmac
import ipaddress
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from citegraph.core.errors import CitegraphError

TOKEN_VARIABLE = "CITEGRAPH_TOKEN"
_SHORTEST_TOKEN = 16
_ASKED = """Open the address that `citegraph serve` printed, which holds the token.
Or send the token as `Authorization: Bearer TOKEN`, or as the password with any user name."""

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    # A cached page would outlive an erasure.
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


@dataclass(frozen=True)
class Access:
    """`host` is the address to bind, and `names` are other names that the server is reached by, as through a proxy."""

    host: str = "127.0.0.1"
    names: Sequence[str] = ()
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        exposed = [name for name in (self.host, *self.names) if not _is_loopback(name)]
        if exposed and self.token is None:
            raise CitegraphError(f"Serving as {exposed[0]!r} needs a token, so leave out --no-token.")
        if self.token is not None and len(self.token) < _SHORTEST_TOKEN:
            raise CitegraphError(f"${TOKEN_VARIABLE} must have at least {_SHORTEST_TOKEN} characters, or be unset.")

    async def answer(self, request: Request, serve: Callable[[Request], Awaitable[Response]]) -> Response:
        """A token in the address is traded for a cookie, and a browser is sent on to the address without it."""
        if not self._answers_to(_without_port(request.headers.get("host", "").lower())):
            return PlainTextResponse("This server doesn't answer to that name. See `serve --allow-host`.", 400)
        if self.token is None:
            return await serve(request)
        # A browser sends its cookies to every port of a host, so each token has a cookie of its own.
        token, in_address = self.token.encode(), request.query_params.get("token")
        name, value = (hmac.digest(token, word, "sha256").hex() for word in (b"name", b"value"))
        name = f"citegraph-{name[:8]}"
        given = [(in_address or "").encode(), _presented(request.headers.get("authorization", ""))]
        has_cookie = hmac.compare_digest(request.cookies.get(name, "").encode(), value.encode())
        if not (has_cookie or any(hmac.compare_digest(each, token) for each in given)):
            return PlainTextResponse(_ASKED, 401, {"WWW-Authenticate": 'Basic realm="citegraph", charset="UTF-8"'})
        if in_address is None:
            return await serve(request)
        rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        request.scope["query_string"] = rest.encode()
        if "text/html" in request.headers.get("accept", ""):
            path = "/" + quote(request.scope["path"]).lstrip("/")
            response: Response = RedirectResponse(f"{path}?{rest}" if rest else path, 303)
        else:
            response = await serve(request)
        response.set_cookie(name, value, httponly=True, samesite="lax", secure=request.url.scheme == "https")
        return response

    def _answers_to(self, name: str) -> bool:
        """A web page can point a name of its own at this machine, and would then be allowed to read the answers."""
        if _is_loopback(name) or name in (each.lower() for each in (self.host, *self.names)):
            return True
        return not _is_loopback(self.host) and _as_address(name) is not None


def _as_address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _as_address(name)
    return address.is_loopback if address else name.lower() == "localhost"


def _without_port(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _presented(authorization: str) -> bytes:
    scheme, _, credentials = authorization.encode("latin-1").partition(b" ")
    if scheme.lower() != b"basic":
        return credentials.strip() if scheme.lower() == b"bearer" else b""
    try:
        return base64.b64decode(credentials).partition(b":")[2]
    except binascii.Error:
        return b""
