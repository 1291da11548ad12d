"""The app factory."""

import dash
from dash import ALL, ClientsideFunction, Dash, Input, State

from causaldash.dashboard.background import run_job
from causaldash.dashboard.routes import add_routes
from causaldash.dashboard.shell import shell
from causaldash.prices.reading.limits import MAX_BYTES
from causaldash.runtime.locations import shipped
from causaldash.server.access import skip_compression_on_this_machine, url_prefix
from causaldash.server.jobs import register_jobs

_PLOTLY = "/_dash-component-suites/plotly/package_data/plotly.min.js"
_PAGE = f"""<!DOCTYPE html>
<html lang="en">
<head>{{%metas%}}<title>{{%title%}}</title><link rel="icon" href="assets/icons/logo.svg">{{%css%}}</head>
<body data-tab="network" data-empty="true">
{{%app_entry%}}
<input type="file" id="file-input" multiple hidden data-largest="{MAX_BYTES}">
<footer>{{%config%}}{{%scripts%}}{{%renderer%}}</footer>
</body>
</html>"""


def create_app() -> Dash:
    # Mantine 3 needs React 19; under Dash's default the page stays blank, with no error.
    dash._dash_renderer._set_react_version("19.2.4")
    app = Dash(
        "causaldash",
        title="causaldash",
        update_title="",
        assets_folder=str(shipped("assets")),
        index_string=_PAGE,
        requests_pathname_prefix=url_prefix(),
        compress=True,
        suppress_callback_exceptions=True,
    )
    # Dash would fetch it only once a dcc.Graph stands in the page, and the scripts draw the first plots.
    app.config.external_scripts.append(app.get_relative_path(_PLOTLY))
    app.server.before_request(skip_compression_on_this_machine)
    app.layout = shell()
    add_routes(app)

    def in_browser(function: str, *dependencies: Input | State, at_start: bool = False) -> None:
        app.clientside_callback(
            ClientsideFunction("causaldash", function), *dependencies, prevent_initial_call=not at_start
        )

    in_browser("framed", Input("frame", "id"), at_start=True)
    in_browser(
        "controlled",
        Input({"path": ALL, "kind": ALL}, "value"),
        Input({"switch": ALL}, "checked"),
        at_start=True,
    )
    in_browser("picked", Input({"picker": ALL}, "clickData"), State({"picker": ALL}, "figure"))
    in_browser("rowChosen", Input({"grid": ALL}, "selectedRows"))
    in_browser("dialogToggled", Input("dialog", "opened"))
    register_jobs(app, run_job)
    return app
