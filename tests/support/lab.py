"""A lab's installation, with shortcuts for setting it up and for looking into it."""

import csv
import io
import re
import secrets
from random import Random

from sqlalchemy import select

from fisherbeads import catalog
from fisherbeads.accounts import users
from fisherbeads.db.migrate import open_database
from fisherbeads.db.tables import IdentityRow, JobRow, SessionRow
from fisherbeads.sessions.course import course_of
from fisherbeads.studies.definition import Study
from fisherbeads.studies.presets import from_preset
from fisherbeads.worker.main import Worker

PASSWORD = "a long test password"
DEVICE = {"kind": "desktop", "width": 1440, "height": 900, "refresh_hz": 60}
SHORT_BEADS = {"task": "beads", "sequences": [{"beads": "1101111011"}]}
ONE_QUESTION = {"task": "questionnaire", "wording": ["I like tea."]}


def definition(preset="both", recruiting=None, **changes):
    """A preset with some settings replaced. Steps can be given as dicts."""
    settings = from_preset(preset).model_dump() | changes
    settings["recruiting"] |= recruiting or {}
    return Study.model_validate(settings)


def prolific_ids(number):
    return {
        "PROLIFIC_PID": f"{number:024x}",
        "STUDY_ID": "5" * 24,
        "SESSION_ID": f"b{number:023x}",
    }


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


class Lab:
    def __init__(self, settings):
        self.settings = settings
        self.database = open_database(settings)

    def add_study(self, slug="study", content=None, state="open", **changes):
        with self.database.write() as db:
            study = catalog.add_study(db, slug, content or definition(**changes))
            catalog.set_state(db, study.id, state)
        return study

    def add_user(self, email="lead@lab.example", admin=True):
        with self.database.write() as db:
            return users.add_user(db, email, users.hash_password(PASSWORD), admin)

    def all(self, table, *conditions):
        with self.database.read() as db:
            ordered = select(table).order_by(*table.__table__.primary_key)
            return db.scalars(ordered.where(*conditions)).all()

    def stored_ids(self):
        return {row.value for row in self.all(IdentityRow)}

    def edit_study(self, slug="study", answers=None, recruiting=None, **changes):
        with self.database.write() as db:
            study = catalog.require_study(db, slug)
            content = catalog.current(db, study)
            changes["recruiting"] = content.recruiting.model_dump() | (recruiting or {})
            catalog.edit_study(db, study.id, content.revised(**changes), answers)

    def session(self, code):
        return self.all(SessionRow, SessionRow.code == code)[0]

    def course(self, code):
        with self.database.read() as db:
            return course_of(db, self.session(code))

    def rows(self, code, step):
        """A step's stored trials: what was planned beside what was answered."""
        return list(self.course(code).parts[step].rows())

    def work(self, *conditions):
        """Do all owed jobs, as the worker would."""
        worker = Worker(self.settings, self.database)
        while owed := self.all(JobRow, JobRow.state == "owed", *conditions):
            for job in owed:
                worker.run(job.key)


class Person:
    """A participant's browser, reduced to its HTTP calls."""

    def __init__(self, lab, client, parameters, slug="study", seed=0, group=0):
        self.lab, self.client, self.slug = lab, client, slug
        self.parameters, self.seed, self.group = parameters, seed, group
        self.browser, self.token = secrets.token_hex(16), None
        self.device = DEVICE

    def in_another_browser(self):
        return Person(self.lab, self.client, self.parameters, self.slug, self.seed + 1000)

    def try_enrol(self, device=None):
        device = self.device = device or self.device
        arrival = {"parameters": self.parameters, "browser": self.browser, "token": self.token}
        reply = self.client.post(f"/s/{self.slug}/enrol", json=arrival | {"device": device})
        if reply.is_success:
            self.state = reply.json()
            self.token, self.code = self.state["token"], self.state["session"]
        return reply

    def enrol(self, **keywords):
        reply = self.try_enrol(**keywords)
        assert reply.is_success, reply.text
        return self

    def post(self, call, **body):
        headers = {"authorization": f"Bearer {self.token}"}
        return self.client.post(f"/api/{call}", json=body, headers=headers)

    def try_consent(self):
        reply = self.post("consent", parameters=self.parameters, device=self.device)
        if reply.is_success:
            self.state |= reply.json()
        return reply

    def begin(self):
        reply = self.enrol().try_consent()
        assert reply.is_success, reply.text
        return self

    def leave(self, outcome="withdrawn", **fields):
        reply = self.post("leave", outcome=outcome, parameters=self.parameters, **fields)
        return reply.json()["ending"]

    def trials(self):
        """A simulated answer to every trial of the session."""
        random = Random(self.seed)
        return [
            {"step": name, "index": index, "answer": answer}
            for name, part in self.lab.course(self.code).parts.items()
            for index, answer in part.step.scoring()
            .respond(part.step, part.plan, random.getrandbits(32), self.group)
            .items()
        ]

    def send(self, trials):
        for start in range(0, len(trials), 200):
            reply = self.post("trials", trials=trials[start : start + 200])
            assert reply.is_success and not reply.json()["rejected"], reply.text

    def finish(self):
        return self.post("finish").json()["ending"]

    def complete(self):
        self.begin().send(self.trials())
        assert self.finish()["outcome"] == "completed"
        return self


class Researcher:
    """A logged-in researcher's browser, reduced to its HTTP calls."""

    def __init__(self, client, email="lead@lab.example"):
        self.client = client
        reply = client.post("/login", data={"email": email, "password": PASSWORD})
        self.csrf = re.search(r'name="csrf" value="(\w+)"', reply.text)[1]

    def get(self, path, **parameters):
        reply = self.client.get(path, params=parameters or None)
        assert reply.is_success, reply.text
        return reply

    def post(self, path, files=None, **fields):
        return self.client.post(path, data=fields | {"csrf": self.csrf}, files=files)

    def act(self, path, **fields):
        """Post without loading the page that follows."""
        return self.client.post(path, data=fields | {"csrf": self.csrf}, follow_redirects=False)

    def table(self, name, slug="study", **parameters):
        return read_csv(self.get(f"/dashboard/studies/{slug}/files/{name}.csv", **parameters).text)


def upload_table(researcher, text, wave=0, save=True, slug="study", **chosen):
    """Upload a table of people, and save it as it is offered. Returns the page shown in between."""
    address, files = f"/dashboard/studies/{slug}/groups/check", {"file": ("t.csv", text)}
    page = researcher.post(address, files, wave=wave, **chosen).text
    if save:
        shown = re.search(r'name="save" value="([^"]*)"', page)[1]
        reply = researcher.post(address, files, wave=wave, save=shown, **chosen)
        assert reply.is_success, re.findall(r'role="alert">([^<]*)', reply.text)
    return page
