"""The compose file, the Dockerfile and the guide, as far as they can be checked without Docker."""

import re
import tomllib
from pathlib import Path, PurePosixPath

import pytest

from fisherbeads.settings import ServerSettings

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["DOMAIN", "POSTGRES_PASSWORD"])
def test_there_is_no_default_for(compose, name):
    refused = compose(without=name)
    assert refused.returncode != 0 and f"Set {name} in .env" in refused.stderr


def test_only_the_proxy_is_reachable_and_everything_is_watched(project):
    services = project["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    assert all(s["healthcheck"]["test"] and s["restart"] for s in services.values())
    assert all(services[name]["volumes"][0]["type"] == "volume" for name in ("database", "proxy"))


def test_the_containers_get_settings_that_exist(project, monkeypatch):
    given = project["services"]["web-1"]["environment"]
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    ours = {name.lower().removeprefix("fisherbeads_") for name in given} - {"pgpassword"}
    assert ours <= ServerSettings.model_fields.keys()
    assert ServerSettings().public_url == "https://localhost"
    assert ServerSettings().prolific_token is None
    assert (
        given["PGPASSWORD"] == project["services"]["database"]["environment"]["POSTGRES_PASSWORD"]
    )


def test_the_image_gets_what_the_package_needs_and_runs_without_root():
    rules = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if line[0] != "#"]
    let_in = {rule[1:] for rule in rules if rule.startswith("!")}
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packaged = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    dockerfile = (ROOT / "Dockerfile").read_text()
    needed = {path.partition("/")[0] for path in packaged} | {settings["project"]["readme"]}
    assert rules[0] == "*" and let_in >= needed | set(re.findall(r"/source/(\S+)", dockerfile))
    assert [path for path in let_in if not (ROOT / path).exists()] == []
    assert int(re.findall(r"^USER (\d+)$", dockerfile, re.MULTILINE)[-1]) > 0


def test_any_user_id_can_write_the_images_caches():
    dockerfile = (ROOT / "Dockerfile").read_text()
    (opened,) = re.findall(r"warm_up\(\)\" \\\n +&& chmod -R a\+rwX (\S+)", dockerfile)
    for name in ("XDG_CACHE_HOME", "MPLCONFIGDIR"):
        assert PurePosixPath(re.search(rf"{name}=(\S+)", dockerfile)[1]).is_relative_to(opened)


def test_the_guide_lists_every_setting():
    listed = re.findall(r"^\| `FISHERBEADS_(\w+)`", (ROOT / "docs/deployment.md").read_text(), re.M)
    assert sorted(listed) == sorted(name.upper() for name in ServerSettings.model_fields)
