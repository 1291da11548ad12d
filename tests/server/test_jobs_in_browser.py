import pytest

from tests.server.faults import ends, job_process
from tests.support.servers import serving
from tests.support.toy import TOY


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


def ask(page, request, key="main"):
    """What the job last said is kept in ``heard``."""
    page.evaluate(
        """([key, request]) => {
            window.heard = { ...window.heard, [key]: {} };
            backgroundJobs.join(key, 1, request, (news) => (heard[key] = news));
        }""",
        [key, request],
    )


def wait_for(page, path):
    return page.wait_for_function(f"heard.{path}", polling=30).json_value()


def test_progress_then_an_outcome_for_two_jobs_at_once(page, server):
    visit(page, server.url)
    ask(page, {"refuse": "Too long."}, "extra")
    ask(page, {"echo": 1, "seconds": 1})
    assert 0 < wait_for(page, "main.progress?.fraction") < 1
    assert wait_for(page, "main.outcome")["value"]["echo"] == 1
    assert wait_for(page, "extra.outcome")["error"] == "Too long."
    assert page.errors == []


def test_withdrawing_ends_the_job_and_gives_no_outcome(page, server, tmp_path):
    visit(page, server.url)
    ask(page, {"seconds": 120, "pid_file": str(tmp_path / "pid")})
    process = job_process(tmp_path / "pid")
    page.evaluate("backgroundJobs.withdraw('main')")
    assert ends(process)
    assert page.evaluate("heard.main.outcome") is None


def test_a_job_outlives_a_reload_and_can_then_be_cancelled(page, server, tmp_path):
    visit(page, server.url)
    ask(page, {"seconds": 120, "pid_file": str(tmp_path / "pid")})
    process = job_process(tmp_path / "pid")
    visit(page, server.url)
    ask(page, {"crash": "A twin ran."})
    assert wait_for(page, "main.progress?.label") == "Sleeping"
    page.evaluate("backgroundJobs.withdraw('main')")
    assert ends(process)


def test_a_dropped_connection_rejoins_the_same_job(page, server, tmp_path):
    visit(page, server.url)
    ask(page, {"seconds": 1, "pid_file": str(tmp_path / "pid")})
    process = job_process(tmp_path / "pid")
    page.route("**/_dash-update-component*", lambda route: route.abort(), times=1)
    assert wait_for(page, "main.outcome")["value"]["pid"] == process.pid


def test_signing_in_behind_a_prefix_and_then_a_restart_mid_job(page, tmp_path):
    with serving(tmp_path, TOY, CAUSALDASH_PREFIX="tools/prices", CAUSALDASH_TOKEN="open sesame") as server:
        link = f"{server.url}tools/prices/?window=30&series=Brent%2CWTI"
        page.goto(link)
        page.get_by_label("Access token").fill("open sesame")
        page.get_by_role("button", name="Sign in").click()
        page.get_by_text("Toy").wait_for()
        assert page.url == link
        ask(page, {"seconds": 120})
        wait_for(page, "main.progress?.fraction")
        server.stop()
        server.start()
        assert "restarted" in wait_for(page, "main.outcome")["error"]
        ask(page, {"echo": "again"})
        assert wait_for(page, "main.outcome")["value"]["echo"] == "again"


def test_a_server_that_stays_away_gives_a_message(page, server):
    page.clock.install()
    visit(page, server.url)
    page.route("**/_dash-update-component*", lambda route: route.abort())
    ask(page, {})
    page.clock.run_for(60_000)
    assert "stopped answering" in wait_for(page, "main.outcome")["error"]
