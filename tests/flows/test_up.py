"""`picsense up`, with the real Prefect server, worker and UI."""

import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from tests.processes import PICSENSE, eventually, started, without_prefect
from tests.samples import draw

pytestmark = pytest.mark.browser
DEPLOYMENTS = {"run", "refresh", "topics", "searches", "audit", "export", "evaluate"}
STARTED_BY_HAND = {"deployments": {"name": {"any_": ["run"]}}}


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("up")
    (folder / "tasks.py").write_text("raise SystemExit('the wrong tasks')")
    draw(folder / "pictures" / "otter.png", 0)
    env = without_prefect(folder / "prefect") | {"TZ": "Asia/Tokyo"}
    command = [*PICSENSE, "up", "--port", 0, "--prefect-port", 0, "--refresh", "1d"]
    with started(*command, env=env, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        printed = process.stdout.readline() + process.stdout.readline()
        web, ui, password = re.findall(r"http://\S+|picsense:[\w-]+", printed)
        api = httpx.Client(base_url=f"{ui}/api/", auth=tuple(password.split(":")), timeout=60)
        yield SimpleNamespace(web=web, ui=ui, password=password, api=api, folder=folder, env=env)
        with socket.create_server(("127.0.0.1", 0)) as silent:  # so that a run is under way when it stops
            source = f"http://127.0.0.1:{silent.getsockname()[1]}/"
            body = {"parameters": {"collection": str(folder / "unfinished"), "sources": [source]}}
            deployment = api.get("deployments/name/picsense-run/run").json()["id"]
            eventually(lambda: api.post(f"deployments/{deployment}/create_flow_run", json=body).is_success)
            silent.settimeout(120)
            with silent.accept()[0]:
                process.send_signal(signal.SIGINT)
                assert process.wait(60) == 0
                assert eventually(lambda: not process.family(), 20)


def found(up, query):
    return httpx.get(f"{up.web}api/search", params={"q": query}, timeout=60).json().get("total")


def change(up, method, path, **body):
    """Prefect answers 503 while another writer has its database, and expects to be asked again."""
    eventually(lambda: up.api.request(method, path, **body).is_success, 30)


def test_prefect_is_closed_to_strangers_and_has_the_deployments(up):
    assert httpx.post(f"{up.ui}/api/deployments/filter").status_code == 401
    foreign = up.api.post("deployments/filter", headers={"Origin": "https://example.org"})
    assert "access-control-allow-origin" not in foreign.headers
    assert {deployment["name"] for deployment in foreign.json()} == DEPLOYMENTS
    for deployment in foreign.json():
        assert all(
            field["description"] for field in deployment["parameter_openapi_schema"]["properties"].values()
        )
    [schedule] = up.api.get("deployments/name/picsense-run/refresh").json()["schedules"]
    assert (schedule["active"], schedule["schedule"]["interval"]) == (True, 86_400)
    assert schedule["schedule"]["timezone"] == "Asia/Tokyo"


def test_a_run_from_the_prefect_ui_and_then_a_schedule_bring_new_images(up, browser):
    page = browser.new_page()
    page.set_default_timeout(60_000)
    page.goto(up.ui)
    page.locator("input[type=password]").fill(up.password)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Deployments").first.click()
    page.get_by_role("link", name="run", exact=True).click()
    page.get_by_role("button", name="Run").first.click()
    page.get_by_text(re.compile("custom run", re.IGNORECASE)).click()
    page.get_by_role("button", name="Add item").first.click()
    page.get_by_role("tabpanel", name="Form").get_by_role("textbox").nth(1).fill(str(up.folder / "pictures"))
    page.get_by_role("tab", name="str").first.click()
    page.get_by_role("tabpanel", name="str").get_by_role("combobox").or_(
        page.get_by_role("tabpanel", name="str").get_by_role("button")
    ).first.click()
    page.get_by_role("option", name="paper").click()
    for _ in range(5):  # on a busy machine the form may not be ready, or Prefect's database may be locked
        page.get_by_role("button", name="Submit").click()
        with suppress(AssertionError):
            eventually(
                lambda: (
                    up.api.post("flow_runs/filter", json=STARTED_BY_HAND).json() or page.wait_for_timeout(500)
                ),
                10,
            )
            break
    assert eventually(lambda: found(up, "otter")) == 1
    [artifact] = eventually(lambda: up.api.post("artifacts/filter").json())
    assert up.web in artifact["data"]

    page.goto(f"{up.web}search?q=otter OR heron")
    draw(up.folder / "pictures" / "heron.png", 1)
    refresh = up.api.get("deployments/name/picsense-run/refresh").json()
    sooner = {"schedule": {"interval": 10}}
    change(up, "PATCH", f"deployments/{refresh['id']}/schedules/{refresh['schedules'][0]['id']}", json=sooner)
    change(up, "POST", f"deployments/{refresh['id']}/schedule")
    page.locator(".tile").nth(1).wait_for(timeout=120_000)
    change(up, "POST", f"deployments/{refresh['id']}/pause_deployment")
    runs = up.api.post("flow_runs/filter", json={"deployments": {"id": {"any_": [refresh["id"]]}}}).json()
    assert any(run["auto_scheduled"] and run["start_time"] for run in runs)


def test_prefect_deploy_works_from_the_checkout(up):
    env = up.env | {
        "PREFECT_API_URL": f"{up.ui}/api",
        "PREFECT_API_AUTH_STRING": up.password,
        "DO_NOT_TRACK": "1",
    }
    command = [sys.executable, "-m", "prefect", "--no-prompt", "deploy", "--all"]
    subprocess.run(
        command, cwd=Path(__file__).parents[2], env=env | {"PICSENSE_COLLECTION": "/elsewhere"}, check=True
    )
    deployed = up.api.post("deployments/filter").json()
    assert {
        one["name"] for one in deployed if one["parameters"] == {"collection": "/elsewhere"}
    } == DEPLOYMENTS
