"""Start the dashboard: with waitress, or as a WSGI application for another server."""

import gc
import os
import sys
from contextlib import suppress

import flask
from dash import Dash

from causaldash.runtime.compile_notice import announcing_compilation
from causaldash.server.access import access_token, protect
from causaldash.server.serving import listen, say, serve_app


def serve(host: str = "127.0.0.1", port: int = 8050, browser: bool = True) -> None:
    """Serve the dashboard until Ctrl-C or SIGTERM."""
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        say("Starting causaldash...")
        serve_app(_dashboard(), listener, browser)


def wsgi_application() -> flask.Flask:
    """The dashboard for gunicorn and the like, which do not tell it what address they listen on."""
    server = _dashboard().server
    protect(server)
    if not os.environ.get("CAUSALDASH_TOKEN"):
        say(f"Visitors from other machines need this access token: {access_token()}")
    return server


def _dashboard() -> Dash:
    from causaldash.dashboard.app import create_app
    from causaldash.dashboard.warmup import warm_up
    from causaldash.storage.uploads import UploadStore

    # After each call to numpy or a kernel, a slider's thread waits up to this long for a busy one.
    sys.setswitchinterval(0.0005)
    UploadStore().sweep()
    with announcing_compilation():
        warm_up()
    app = create_app()
    gc.freeze()  # Or each full collection walks all the libraries, in the middle of someone's drag.
    return app
