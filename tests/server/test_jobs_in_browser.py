import pytest

from tests.server.faults import ends, job_process
from tests.support.servers import serving
from tests.support.toy import TOY, Tab


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.errors = []
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        yield page


def visit(page, url):
    page.goto(url)
    page.get_by_text("Toy").wait_for()


def ask(page, request, name="main"):
    page.evaluate("([id, data]) => dash_clientside.set_props(id, {data})", [f"{name}-request", request])


def wait_for(page, store, condition):
    read = f"dash_component_api.getLayout('{store}').props.data"
    page.wait_for_function(f"() => {{ const data = {read}; return {condition}; }}", polling=30)
    return page.evaluate(read)


def test_progress_then_an_outcome_for_two_jobs_at_once(page, server):
    visit(page, server.url)
    ask(page, {"refuse": "Too long."}, "extra")
    ask(page, {"echo": 1, "seconds": 1})
    assert wait_for(page, "main-progress", "data?.fraction > 0")["label"] == "Sleeping"
    outcome = wait_for(page, "main-outcome", "data")
    assert (outcome["request"], outcome["value"]["echo"]) == ({"echo": 1, "seconds": 1}, 1)
    assert wait_for(page, "main-progress", "!data") is None
    assert wait_for(page, "extra-outcome", "data")["error"] == "Too long."
    assert page.errors == []


def test_of_many_quick_requests_the_last_is_answered(page, server):
    visit(page, server.url)
    for number in range(10):
        ask(page, {"echo": number, "seconds": 120})
    ask(page, {"echo": "last"})
    assert wait_for(page, "main-outcome", "data")["value"]["echo"] == "last"
    assert page.errors == []


def test_cancelling_ends_the_job_and_gives_no_outcome(page, server, tmp_path):
    visit(page, server.url)
    ask(page, {"seconds": 120, "pid_file": str(tmp_path / "pid")})
    process = job_process(tmp_path / "pid")
    ask(page, None)
    assert ends(process)
    assert wait_for(page, "main-progress", "!data") is None
    assert wait_for(page, "main-outcome", "true") is None


def test_leaving_the_page_ends_its_job_at_once(page, server, tmp_path):
    visit(page, server.url)
    ask(page, {"seconds": 120, "pid_file": str(tmp_path / "pid")})
    process = job_process(tmp_path / "pid")
    page.reload()
    assert ends(process)
    assert "value" in Tab(server.url).ask({}).outcome()


def test_a_dropped_connection_rejoins_the_same_job(page, server, tmp_path):
    visit(page, server.url)
    ask(page, {"seconds": 1, "pid_file": str(tmp_path / "pid")})
    process = job_process(tmp_path / "pid")
    page.route("**/_dash-update-component*", lambda route: route.abort(), times=1)
    assert wait_for(page, "main-outcome", "data")["value"]["pid"] == process.pid


def test_signing_in_behind_a_prefix_and_then_a_restart_mid_job(page, tmp_path):
    with serving(tmp_path, TOY, CAUSALDASH_PREFIX="tools/prices", CAUSALDASH_TOKEN="open sesame") as server:
        link = f"{server.url}tools/prices/?window=30&series=Brent%2CWTI"
        page.goto(link)
        page.get_by_label("Access token").fill("open sesame")
        page.get_by_role("button", name="Sign in").click()
        page.get_by_text("Toy").wait_for()
        assert page.url == link
        ask(page, {"seconds": 120})
        wait_for(page, "main-progress", "data?.fraction > 0")
        server.stop()
        server.start()
        assert "restarted" in wait_for(page, "main-outcome", "data")["error"]
        ask(page, {"echo": "again"})
        assert wait_for(page, "main-outcome", "data.value")["value"]["echo"] == "again"


def test_a_server_that_stays_away_gives_a_message(page, server):
    page.clock.install()
    visit(page, server.url)
    page.route("**/_dash-update-component*", lambda route: route.abort())
    ask(page, {})
    wait_for(page, "main-progress", "data")
    page.clock.run_for(60_000)
    assert "stopped answering" in wait_for(page, "main-outcome", "data")["error"]
