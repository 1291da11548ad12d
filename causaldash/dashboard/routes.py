"""The page's requests, and files in and out, which Dash's callbacks would carry as base64 text."""

import io
import re

import flask
from dash import Dash

from causaldash.core.errors import InputError
from causaldash.dashboard import uploading
from causaldash.dashboard.downloads import Download
from causaldash.dashboard.respond import respond
from causaldash.dashboard.saving import as_study
from causaldash.dashboard.series_settings import with_current_names
from causaldash.dashboard.state import State
from causaldash.pipeline.study_file import FILE_NAME, pack_study
from causaldash.runtime.cache import shared_cache
from causaldash.storage.uploads import Upload, UploadStore


def add_routes(app: Dash) -> None:
    prefix = app.config.routes_pathname_prefix

    @app.server.post(f"{prefix}respond")
    def answer() -> flask.Response:
        return flask.Response(respond(flask.request.get_json()), mimetype="application/json")

    @app.server.post(f"{prefix}upload")
    def upload() -> dict[str, str]:
        files = [(file.filename or "prices", file.read()) for file in flask.request.files.getlist("files")]
        try:
            stored = uploading.store(files)
        except InputError as error:
            return {"error": error.message}
        return {"key": stored.key}

    @app.server.get(f"{prefix}download/<key>")
    def export(key: str) -> flask.Response:
        found = shared_cache().get(key) if re.fullmatch("[0-9a-f]+", key) else None
        if not isinstance(found, Download):
            flask.abort(404, "This export is no longer kept. Export it again.")
        if found.upload:
            _upload_or_404(found.upload)  # Another worker's memory may outlast its deletion.
        return _attachment(found.name, found.content)

    @app.server.get(f"{prefix}upload/<key>/<int:file_id>")
    def original(key: str, file_id: int) -> flask.Response:
        (file,) = [one for one in _upload_or_404(key).files if one.id == file_id] or flask.abort(404)
        return _attachment(file.name, file.read())

    @app.server.post(f"{prefix}study")
    def study() -> flask.Response | dict[str, str]:
        """Unlike an export, this needs no result."""
        try:
            state = with_current_names(State.from_link(flask.request.get_data(as_text=True)))
            return _attachment(FILE_NAME, pack_study(as_study(state)))
        except InputError as error:
            return {"error": error.message}


def _upload_or_404(key: str) -> Upload:
    try:
        return UploadStore().get(key)
    except InputError as error:
        flask.abort(404, error.message)


def _attachment(name: str, content: bytes) -> flask.Response:
    return flask.send_file(
        io.BytesIO(content), "application/octet-stream", as_attachment=True, download_name=name
    )
