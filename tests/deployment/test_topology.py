"""The compose file's services as plain processes: two web servers, two workers, one PostgreSQL and
Caddy. They get the file's own commands, health checks and Caddyfile, on loopback."""

import os
import re
import shutil
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import httpx2
import pytest

from fisherbeads.db.tables import JobRow
from fisherbeads.web.services import LOGINS_PER_ADDRESS
from tests.support.crowd import Crowd
from tests.support.lab import PASSWORD, Lab, Researcher, prolific_ids
from tests.support.postgres import free_port
from tests.support.processes import Process, Server, wait_for


@pytest.fixture
def backend():
    return "postgres"


@pytest.fixture
def caddy(tmp_path):
    """Caddy's command for a Caddyfile, with all that Caddy keeps in the test's folder."""
    if not shutil.which("caddy"):
        pytest.skip("Caddy is not installed")
    homes = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))

    def command(verb, text):
        (tmp_path / "Caddyfile").write_text(text)
        return {"args": ["caddy", verb], "cwd": tmp_path, "env": os.environ | homes}

    return command


def on_loopback(caddyfile, https_port, health_port, servers):
    """Loopback in place of the containers' names, and Caddy's own certificate authority."""
    options = "\n".join(
        ["local_certs", "skip_install_trust", "default_bind 127.0.0.1", "admin off"]
    )
    upstreams = " ".join(f"127.0.0.1:{server.port}" for server in servers)
    for pattern, replacement in {
        "admin off": f"{options}\nhttp_port {free_port()}\nhttps_port {https_port}",
        "web-1:8000 web-2:8000": upstreams,
        ":8080": f":{health_port}",
    }.items():
        caddyfile, count = re.subn(pattern, replacement, caddyfile)
        assert count == (2 if replacement == upstreams else 1)  # the dashboard has its own proxy
    return caddyfile


def answers(url, **options):
    try:
        return httpx2.get(url, **options).is_success
    except httpx2.TransportError:
        return False


@pytest.fixture
def site(settings, project, caddy, running, request, tmp_path):
    services, port, health_port = project["services"], free_port(), free_port()
    url = f"https://localhost:{port}"
    proxies = services["web-1"]["environment"]["FISHERBEADS_TRUSTED_PROXIES"]

    def container(kind, name, *arguments):
        own = {"public_url": url, "trusted_proxies": proxies, "data_dir": tmp_path / name}
        return kind(settings.model_copy(update=own), *arguments)

    def options(name):
        return [word.replace("0.0.0.0", "127.0.0.1") for word in services[name]["command"][2:]]

    servers = [container(Server, name, *options(name)) for name in ("web-1", "web-2")]
    workers = [
        container(Process, f"worker-{number}", *services["worker"]["command"][1:])
        for number in range(services["worker"]["deploy"]["replicas"])
    ]
    # All at once on an empty database, as Compose starts them.
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(running, servers + workers))

    caddyfile = on_loopback(project["configs"]["caddyfile"]["content"], port, health_port, servers)
    with (log := tmp_path / "caddy.log").open("w") as output:
        proxy = subprocess.Popen(**caddy("run", caddyfile), stdout=output, stderr=output)
    request.addfinalizer(lambda: (proxy.kill(), proxy.wait()))
    root = tmp_path / "caddy/pki/authorities/local/root.crt"
    wait_for(lambda: answers(f"http://127.0.0.1:{health_port}/") and root.exists(), 60, "Caddy")
    trust = ssl.create_default_context(cafile=root)
    wait_for(lambda: answers(f"{url}/healthz", verify=trust), 60, "the certificate")

    lab = Lab(settings)
    running(closing(lab.database))
    lab.add_study()
    lab.add_user()
    browser = running(httpx2.Client(base_url=url, verify=trust, timeout=120))
    return SimpleNamespace(
        url=url, trust=trust, lab=lab, browser=browser, servers=servers, workers=workers, log=log
    )


def healthy(project, name, process):
    kind, *command = project["services"][name]["healthcheck"]["test"]
    if name == "web-1":
        command = [sys.executable, command[1], command[2].replace(":8000", f":{process.port}")]
    folder, shell = process.settings.data_dir, kind == "CMD-SHELL"
    return subprocess.run(command, shell=shell, cwd=folder, capture_output=True).returncode == 0


def goes_smoothly(crowd):
    crowd.statuses.clear()
    crowd.wait_for_more(50)
    return crowd.statuses == {200}


def test_a_study_goes_on_while_a_web_server_and_a_worker_die(site, project):
    assert all(healthy(project, "web-1", server) for server in site.servers)
    wait_for(lambda: all(healthy(project, "worker", worker) for worker in site.workers))
    with Crowd(site.url, verify=site.trust) as crowd:
        crowd.wait_for_more(400)
        site.servers[0].kill()
        wait_for(lambda: goes_smoothly(crowd), 60, "Caddy to avoid the dead server")
        site.servers[0].start()
        site.servers[1].kill()
        wait_for(lambda: site.lab.all(JobRow), what="a job")
        site.workers[0].kill()
        crowd.wait_for_more(400)
    crowd.check_trials(site.lab)
    crowd.check_results(site.lab)
    assert not healthy(project, "web-1", site.servers[1])

    site.servers[1].start()
    site.browser.follow_redirects = True
    researcher = Researcher(site.browser)
    for _ in range(4):  # one login holds on both servers
        rows = researcher.table("participants", all=1)
        assert sorted(row["session"] for row in rows) == sorted(crowd.finished)
    assert not any("Traceback" in process.log.read_text() for process in site.servers)


def test_behind_the_proxy_cookies_are_secure_and_addresses_cannot_be_forged_or_logged(site):
    form = {"email": "lead@lab.example", "password": PASSWORD}
    headers = site.browser.post("/login", data=form).headers
    assert "Secure" in headers["set-cookie"] and "strict-transport-security" in headers

    forged = (
        site.browser.post("/join/guess", headers={"x-forwarded-for": f"203.0.113.{n}"})
        for n in range(4 * LOGINS_PER_ADDRESS + 1)
    )
    assert any(reply.status_code == 429 for reply in forged)

    for server in site.servers:
        server.kill()
    ids = prolific_ids(0xC0FFEE)
    assert site.browser.get("/s/study", params=ids).status_code in (502, 503)
    wait_for(lambda: "http.log.error" in site.log.read_text(), 30, "Caddy's complaint")
    assert not re.search(f"{ids['PROLIFIC_PID']}|remote_ip", site.log.read_text())


def test_caddy_reads_the_shipped_file(project, caddy):
    text = project["configs"]["caddyfile"]["content"]
    done = subprocess.run(**caddy("adapt", text), capture_output=True, text=True)
    assert done.returncode == 0 and '"dial":"web-2:8000"' in done.stdout, done.stderr
