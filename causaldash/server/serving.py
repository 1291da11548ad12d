"""Listen on a port, and serve an app there with waitress."""

import errno
import logging
import os
import signal
import socket
import threading
import webbrowser
from urllib.parse import quote

import waitress
from dash import Dash

from causaldash.core.errors import InputError
from causaldash.server.access import LARGEST_REQUEST, access_token, is_loopback, protect
from causaldash.server.jobs import job_manager


def listen(host: str, port: int) -> socket.socket:
    """Taken before anything slow, so that a busy port is reported at once."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another causaldash. Stop that program, or choose "
                f"another port: causaldash serve --port {port + 1}"
            ) from None
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port."
        ) from None


def serve_app(app: Dash, listener: socket.socket, browser: bool = False) -> None:
    host, port = listener.getsockname()[:2]
    protect(app.server, always_ask=not is_loopback(host))
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # A queue is normal while a page loads.
    server = waitress.create_server(
        app.server,
        sockets=[listener],
        threads=32,  # A request that waits for a file to be read holds one.
        recv_bytes=2**20,  # Each piece of an upload takes Python's lock from the sliders.
        connection_limit=500,  # A browser holds six.
        max_request_body_size=LARGEST_REQUEST,
        outbuf_overflow=64 * 2**20,  # Larger replies go through a file, which a full disk would refuse.
        clear_untrusted_proxy_headers=False,  # Access control asks for the token when it sees them.
        ident="causaldash",
    )
    address = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    shown = link = f"http://{address}:{port}{app.config.requests_pathname_prefix}"
    if app.server.config["ALWAYS_ASK"]:
        link += f"?token={quote(access_token())}"
        shown = shown if os.environ.get("CAUSALDASH_TOKEN") else link  # An operator's own stays out of logs.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        job_manager(app).start()
        say(f"causaldash is running at {shown}\nPress Ctrl-C to stop it.")
        if browser:
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        server.run()
    finally:
        job_manager(app).stop()


def say(text: str) -> None:
    print(text, flush=True)
