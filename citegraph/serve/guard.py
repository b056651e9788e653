"""Who may talk to the web server, and the headers on everything that it sends."""

import base64
import binascii
import hmac
import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass, field

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response

from citegraph.core.errors import CitegraphError

TOKEN_VARIABLE = "CITEGRAPH_TOKEN"
_SHORTEST_TOKEN = 16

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
        how = "python -c 'import secrets; print(secrets.token_urlsafe())'"
        exposed = [name for name in (self.host, *self.names) if not _is_loopback(name)]
        if exposed and self.token is None:
            raise CitegraphError(f"Serving as {exposed[0]!r} needs a token in ${TOKEN_VARIABLE}. To make one: {how}")
        if self.token is not None and len(self.token) < _SHORTEST_TOKEN:
            raise CitegraphError(f"${TOKEN_VARIABLE} must have at least {_SHORTEST_TOKEN} characters. Try: {how}")

    def refusal(self, headers: Headers) -> Response | None:
        if not self._answers_to(_without_port(headers.get("host", "").lower())):
            return PlainTextResponse("This server doesn't answer to that name. See `serve --allow-host`.", 400)
        if self.token and not hmac.compare_digest(_presented(headers.get("authorization", "")), self.token.encode()):
            asked = "Send the token as `Authorization: Bearer TOKEN`, or as the password with any user name."
            return PlainTextResponse(asked, 401, {"WWW-Authenticate": 'Basic realm="citegraph", charset="UTF-8"'})
        return None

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
