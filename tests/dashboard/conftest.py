import json
import re

import flask
import pytest

from causaldash.dashboard import uploading
from causaldash.dashboard.background import run_job
from causaldash.dashboard.respond import respond

# A date has an element of its own, but is read as part of its sentence.
DATE_SPAN = re.compile(r'", \{"props": \{"children": "([\d-]+)", "className": "date".*?components"\}, "')


class Visitor:
    """Plays the page's scripts without a browser, and runs jobs on the spot."""

    def __init__(self):
        self.request = {"link": "", "have": {}}
        self.panels = {}

    def send(self, *changes, jobs=False, faults=0, **more):
        answer = respond({**self.request, "changes": changes, **more})
        self.reply = json.loads(answer)
        assert "fault" not in self.reply
        assert len(self.reply["faults"]) == faults, self.reply["faults"]
        self.request |= {name: self.reply[name] for name in ("link", "shown", "have", "kept")}
        self.updated = {name: content for name, _, content in self.reply["updates"]}
        self.panels |= self.updated
        if jobs and self.reply["jobs"]:
            for request in self.reply["jobs"].values():
                run_job(request)
            return self.send(jobs=True, **more)
        return self

    def upload(self, prices, **more):
        key = uploading.store([("prices.csv", prices.to_csv().encode())]).key
        return self.send({"open": {"upload": key}}, **more)

    def text(self, panel):
        return DATE_SPAN.sub(r"\1", json.dumps(self.panels[panel], ensure_ascii=False))


@pytest.fixture
def visitor():
    with flask.Flask(__name__).test_request_context():
        yield Visitor().send()
