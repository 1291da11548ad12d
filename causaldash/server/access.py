"""Who may use the server: this machine's own browser, or anyone with the access token."""

import hmac
import ipaddress
import mimetypes
import os
import re
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import flask
from flask import request
from flask.typing import ResponseReturnValue

from causaldash.prices.reading.limits import MAX_BYTES
from causaldash.server.keys import stored_secret

LARGEST_REQUEST = MAX_BYTES + 2**20
"""An upload at the limit, in base64, and the rest of its callback."""

_VISITOR_COOKIE = "causaldash-visitor"
_COOKIE_SECONDS = 400 * 24 * 3600  # The longest that browsers allow.
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")
# Windows' registry may call these plain text, which "nosniff" makes the browser refuse.
_FILE_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_SECURITY_HEADERS = {
    # Dash needs inline scripts and styles; the policy's job is that nothing loads from, or goes, elsewhere.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'",
    # Links hold upload keys. "no-referrer" would also blank the Origin of our own sign-in form.
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def protect(server: flask.Flask, *, always_ask: bool = False) -> None:
    """Guard every route and add ``/healthz``. Calling it again can only add ``always_ask``.

    The token is asked of everyone with ``always_ask``, an operator's token or a prefix, and otherwise of
    clients on other machines or behind a proxy.
    """
    first_call = "ALWAYS_ASK" not in server.config
    always_ask = always_ask or bool(os.environ.get("CAUSALDASH_TOKEN") or _any_prefix())
    server.config["ALWAYS_ASK"] = always_ask or server.config.get("ALWAYS_ASK", False)
    if first_call:
        for extension, kind in _FILE_TYPES.items():
            mimetypes.add_type(kind, extension)
        server.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
        server.before_request_funcs.setdefault(None, []).insert(0, _admit)
        server.after_request(_finish)
        if prefix := url_prefix():
            server.wsgi_app = _without_prefix(server.wsgi_app, prefix)  # type: ignore[method-assign]


def visitor() -> str:
    """The id of the browser that made the current request."""
    if "visitor" not in flask.g:
        cookie = request.cookies.get(_VISITOR_COOKIE, "")
        flask.g.visitor = cookie if re.fullmatch("[0-9a-f]{32}", cookie) else secrets.token_hex(16)
    return flask.g.visitor


def skip_compression_on_this_machine() -> None:
    """Before a request. Packing a reply takes longer than handing it over the loopback."""
    if _is_from_this_machine():
        request.environ.pop("HTTP_ACCEPT_ENCODING", None)


def access_token() -> str:
    return os.environ.get("CAUSALDASH_TOKEN") or stored_secret("token")


def url_prefix() -> str | None:
    """``CAUSALDASH_PREFIX`` as "/prefix/", for ``Dash(requests_pathname_prefix=...)``."""
    prefix = os.environ.get("CAUSALDASH_PREFIX", "").strip("/")
    return f"/{prefix}/" if prefix else None


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _any_prefix() -> str | None:
    names = ("DASH_URL_BASE_PATHNAME", "DASH_REQUESTS_PATHNAME_PREFIX")
    return url_prefix() or next(filter(None, map(os.environ.get, names)), None)


def _without_prefix(application: Any, prefix: str) -> Any:
    """Some proxies strip the prefix and some pass it on."""

    def stripped(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        if f"{environ['PATH_INFO']}/".startswith(prefix):
            environ["PATH_INFO"] = environ["PATH_INFO"][len(prefix) - 1 :] or "/"
        return application(environ, start_response)

    return stripped


def _admit() -> ResponseReturnValue | None:
    if request.path in ("/healthz", f"{_any_prefix()}healthz"):
        return _plain("ok", 200)
    if _is_cross_site():
        return _plain("Another site made this request, so it was refused.", 403)
    if _needs_token():
        return _check_token()
    # A site can point its own name at 127.0.0.1, and so count as the same origin.
    if not is_loopback(re.sub(r":\d+$", "", request.host).strip("[]").lower()):
        return _plain("Open this server as localhost, or set CAUSALDASH_TOKEN to use another name.", 403)
    return None


def _is_cross_site() -> bool:
    """Following a link from another site is fine: it changes nothing, and that site sees nothing."""
    if site := request.headers.get("Sec-Fetch-Site"):
        followed_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
        return site not in ("same-origin", "none") and not followed_link
    # Browsers send Sec-Fetch-Site only to HTTPS and loopback addresses.
    hosts = (request.host, request.headers.get("X-Forwarded-Host"))
    return request.origin is not None and request.origin.partition("://")[2] not in hosts


def _is_from_this_machine() -> bool:
    proxied = any(header in request.headers for header in _PROXY_HEADERS)
    return is_loopback(request.remote_addr or "") and not proxied


def _needs_token() -> bool:
    return flask.current_app.config["ALWAYS_ASK"] or not _is_from_this_machine()


def _check_token() -> ResponseReturnValue | None:
    token = access_token().encode()
    # Cookies ignore ports, so each token has a cookie of its own name.
    cookie, proof = (hmac.new(token, use, "sha256").hexdigest() for use in (b"name", b"proof"))
    cookie = f"causaldash-access-{cookie[:8]}"
    signed_in = hmac.compare_digest(request.cookies.get(cookie, "").encode(), proof.encode())
    offered = request.args.get("token")
    if request.method == "POST" and request.mimetype == "application/x-www-form-urlencoded":
        request.max_content_length = 4096
        offered = request.form.get("token")
    if offered is None and signed_in:
        return None
    if signed_in or hmac.compare_digest((offered or "").strip().encode(), token):
        response = flask.make_response(flask.redirect(_link_without_token(), 303))
        _set_cookie(response, cookie, proof)
        return response
    page = Path(__file__).with_name("sign_in.html").read_text(encoding="utf-8")
    return flask.render_template_string(page, wrong=offered is not None), 401


def _link_without_token() -> str:
    """Relative, so that it holds behind any proxy and cannot lead to another site."""
    kept = [part for part in request.query_string.split(b"&") if part and not part.startswith(b"token=")]
    query = quote(b"&".join(kept), safe="%&=+,:;/@!$'()*?[]")
    return f"./{quote(request.path.rpartition('/')[2])}{'?' if query else ''}{query}"


def _finish(response: flask.Response) -> flask.Response:
    response.headers.update(_SECURITY_HEADERS)
    if response.status_code == 200 and (response.mimetype == "text/html" or "visitor" in flask.g):
        _set_cookie(response, _VISITOR_COOKIE, visitor())
    return response


def _set_cookie(response: flask.Response, name: str, value: str) -> None:
    secure = request.is_secure or request.headers.get("X-Forwarded-Proto") == "https"
    # Lax, not Strict: a link followed from a mail or a chat must arrive with its cookies.
    response.set_cookie(name, value, _COOKIE_SECONDS, httponly=True, samesite="Lax", secure=secure)


def _plain(text: str, status: int) -> flask.Response:
    return flask.Response(f"{text}\n", status, mimetype="text/plain")
