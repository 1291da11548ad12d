from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin

import flask
import pytest
from dash import Dash, html

from causaldash.runtime.locations import private_folder
from causaldash.server.access import LARGEST_REQUEST, access_token, protect, url_prefix, visitor

ELSEWHERE = {"REMOTE_ADDR": "192.0.2.7"}


def client(**options):
    app = Dash(__name__, requests_pathname_prefix=url_prefix())
    app.layout = html.Div()
    protect(app.server, **options)
    protect(app.server)
    app.server.add_url_rule("/who", view_func=lambda: {"id": visitor()}, endpoint="who")
    app.server.add_url_rule("/send", view_func=lambda: flask.request.data, endpoint="send", methods=["POST"])
    return app.server.test_client()


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8050", "127.0.0.1:8050", "[::1]:8050"])
def test_this_machine_needs_no_token(host):
    response = client().get("/", headers={"Host": host})
    assert response.status_code == 200
    assert response.headers["Referrer-Policy"] == "strict-origin"
    assert "frame-ancestors 'self'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "127.0.0.1.other.example:80"])
def test_a_foreign_host_is_refused(host):
    assert client().get("/", headers={"Host": host}).status_code == 403


@pytest.mark.parametrize(
    ("method", "headers", "status"),
    [
        ("POST", {"Sec-Fetch-Site": "same-origin"}, 200),
        ("POST", {"Origin": "http://localhost"}, 200),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ("POST", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403),
        ("POST", {"Sec-Fetch-Site": "same-site"}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, 403),
        ("POST", {"Origin": "http://localhost:9000"}, 403),
        ("POST", {"Origin": "null"}, 403),
    ],
)
def test_another_site_may_link_here_and_no_more(method, headers, status):
    path = "/send" if method == "POST" else "/"
    assert client().open(path, method=method, headers=headers).status_code == status


@pytest.mark.parametrize(
    ("options", "variables", "visit"),
    [
        ({"always_ask": True}, {}, {}),
        ({}, {"CAUSALDASH_TOKEN": "ours"}, {}),
        ({}, {"CAUSALDASH_PREFIX": "tools"}, {}),
        ({}, {}, {"environ_base": ELSEWHERE}),
        ({}, {}, {"environ_base": {"REMOTE_ADDR": ""}}),
        ({}, {}, {"headers": {"X-Forwarded-For": "127.0.0.1"}}),
    ],
)
def test_whoever_may_be_elsewhere_needs_the_token(monkeypatch, options, variables, visit):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    browser = client(**options)
    for path in ("/", "/_dash-layout", "/who", "/?token=wrong", "/?token=", "/?token=é"):
        assert browser.get(path, **visit).status_code == 401
    assert browser.post("/_dash-update-component", json={}, **visit).status_code == 401
    assert browser.get("/healthz", **visit).text == "ok\n"
    assert browser.get(f"/?token={access_token()}", **visit).status_code == 303
    assert browser.get("/_dash-layout", **visit).status_code == 200


@pytest.mark.parametrize(
    ("link", "rest"),
    [
        ("/?token=ours", "/"),
        ("/?a=1,2&token=ours&b=x%26y+z&a=%C3%A9", "/?a=1,2&b=x%26y+z&a=%C3%A9"),
        ("/x//other.example?token=ours", "/x/other.example"),
    ],
)
def test_the_token_leaves_the_link_and_the_rest_stays(monkeypatch, link, rest):
    monkeypatch.setenv("CAUSALDASH_TOKEN", "ours")
    response = client().get(link)
    assert urljoin(f"http://localhost{link}", response.location) == f"http://localhost{rest}"
    assert "ours" not in response.headers["Set-Cookie"]


def test_the_sign_in_form(monkeypatch):
    monkeypatch.setenv("CAUSALDASH_TOKEN", "ours")
    browser = client()
    assert "not this server" in browser.post("/?a=1", data={"token": "theirs"}).text
    response = browser.post("/?a=1", data={"token": "ours "}, headers={"X-Forwarded-Proto": "https"})
    assert response.location == "./?a=1"
    assert "Secure; HttpOnly" in response.headers["Set-Cookie"]
    monkeypatch.setenv("CAUSALDASH_TOKEN", "changed")
    assert browser.get("/").status_code == 401


def test_workers_that_start_together_agree_on_the_token():
    with ThreadPoolExecutor(8) as pool:
        (token,) = set(pool.map(lambda _: access_token(), range(8)))
    assert len(token) == 48


def test_each_browser_keeps_an_id_of_its_own():
    first, second = client(), client()
    cookie = first.get("/").headers["Set-Cookie"]
    assert all(part in cookie for part in ("HttpOnly", "SameSite=Lax", "Max-Age=34560000"))
    own = first.get("/who").json["id"]
    assert own in cookie
    second.set_cookie("causaldash-visitor", "../made-up")
    assert second.get("/who").json["id"] not in (own, "../made-up")


@pytest.mark.parametrize(
    ("variable", "arrives_at"),
    [
        ("CAUSALDASH_PREFIX", "/"),
        ("CAUSALDASH_PREFIX", "/tools/"),
        ("DASH_REQUESTS_PATHNAME_PREFIX", "/"),
        ("DASH_URL_BASE_PATHNAME", "/tools/"),
    ],
)
def test_behind_a_prefix(monkeypatch, variable, arrives_at):
    monkeypatch.setenv(variable, "/tools/")
    browser = client()
    assert browser.get(f"{arrives_at}healthz").status_code == 200
    assert browser.get(f"{arrives_at}?token={access_token()}").location == "./"
    assert 'src="/tools/_dash-component-suites/' in browser.get(arrives_at).text
    assert browser.get(f"{arrives_at}_dash-layout").is_json


def test_a_request_past_the_limit_is_refused_unread():
    too_long = {"CONTENT_LENGTH": str(LARGEST_REQUEST + 1)}
    assert client().post("/send", data=b"x", environ_overrides=too_long).status_code == 413


@pytest.mark.parametrize("blank", ["", " \n", "\0" * 48])
def test_a_blank_token_file_lets_no_one_in(blank):
    (private_folder("secrets") / "token").write_text(blank)
    browser = client(always_ask=True)
    for query in ({}, {"token": ""}, {"token": blank}):
        assert browser.get("/", query_string=query).status_code == 401
    assert browser.get("/", query_string={"token": access_token()}).status_code == 303
