import json
import socket
from urllib.parse import urlsplit

import httpx
import pytest

from picsense.cli.main import main
from picsense.web.server import serving


def test_search_answers_as_the_command_does(client, demo, capfd):
    main(["search", "crane", "--json", "-c", str(demo.folder)])
    assert client.get("api/search", params={"q": "crane"}).json() == json.loads(capfd.readouterr().out)


def test_every_route_is_described_and_typed(client):
    for path, methods in client.get("openapi.json").json()["paths"].items():
        for operation in methods.values():
            assert operation["description"]
            answer = next(iter(operation["responses"].values()))
            assert "content" not in answer or answer["content"]["application/json"]["schema"], path


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("api/search?q=(cat", 400, "bracket"),
        (f"api/search?q={'a' * 1001}", 400, "limit is 1,000"),
        ("api/search?q=cat&limit=999999", 400, "20,000"),
        ("api/search", 422, "q"),
        ("api/topics/999", 404, "no topic"),
        ("api/images/absent", 404, "no image"),
        ("api/similar/pyproject.toml", 404, "no image"),
        ("api/suggestions?set=absent", 404, "no set"),
        ("api/exports/absent.zip", 404, "no export"),
        (f"pictures/{'0' * 16}/thumbnail", 404, "no image"),
        ("pictures/%2e%2e/original", 422, "image"),
        ("static/%2e%2e/app.py", 404, "Not Found"),
    ],
)
def test_a_wrong_call_names_its_cause(client, path, status, cause):
    response = client.get(path)
    assert response.status_code == status
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Origin": "https://example.org"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(client, headers):
    assert client.get("api/status", headers=headers).status_code == 403
    assert client.post("api/undo", headers=headers).status_code == 403


def test_a_token_admits_by_header_or_by_cookie(demo):
    with serving(demo.folder, port=0, token="sesame") as address, httpx.Client(base_url=address) as client:
        assert client.get("api/status?token=wrong").status_code == 401
        assert client.get("api/status", headers={"Authorization": "Bearer sesame"}).status_code == 200
        assert client.get("search?q=cat&token=sesame").headers["Location"] == "/search?q=cat"
        assert client.get("api/status").status_code == 200


def test_a_remote_visitor_cannot_name_the_servers_files(client, tmp_path):
    response = client.post(
        "api/runs", json={"source": str(tmp_path)}, headers={"X-Forwarded-For": "127.0.0.1"}
    )
    assert response.status_code == 400


def test_an_upload_is_refused_by_its_length_or_its_bytes(client, address):
    assert client.post("api/similar", content=b"not a picture").status_code == 400
    with socket.create_connection(("127.0.0.1", urlsplit(address).port)) as connection:
        connection.sendall(
            b"POST /api/similar HTTP/1.1\r\nHost: localhost\r\nContent-Length: 60000000\r\n\r\n"
        )
        assert b" 413 " in connection.recv(100)


def test_the_pages_own_files_are_served(client):
    assert "export" in client.get("static/js/dom.js").text


def test_the_policy_allows_no_inline_or_foreign_script(client):
    policy = client.get("").headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy


def test_results_of_another_engine_are_clustered_with_no_collection(tmp_path):
    texts = ["big cat of the rain forest", "sports car with a fast engine"] * 6
    rows = [{"query": "jaguar", "id": str(n), "text": f"jaguar {text} {n}"} for n, text in enumerate(texts)]
    with serving(tmp_path / "none", port=0) as address:
        answer = httpx.post(f"{address}api/cluster", json={"results": rows, "features": "paper"}, timeout=60)
    [found] = answer.json()
    assert sorted(sorted(int(n) % 2 for n in sense["images"]) for sense in found["senses"]) == [
        [0] * 6,
        [1] * 6,
    ]
