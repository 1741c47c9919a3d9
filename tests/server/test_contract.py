"""The server keeps to HTTP, to its OpenAPI document and to its manual."""

import json
import re
import shutil
import subprocess

import pytest

from tests.server.routes import ROOT, request_for, routes
from tools.client import API, RefusedError, running_server


@pytest.mark.parametrize(
    "path", [path for method, path in routes() if method == "POST" and path not in ("/replays", "/tables/{id}/resume")]
)
def test_every_integer_may_be_written_with_a_point(api, path):
    request = request_for("POST", path, api.play(api.start("creepy_freaks", "human", "random")))
    body = json.loads(json.dumps(request["json"]), parse_int=float)
    answer = api.http.request(**{**request, "json": body})
    assert answer.is_success, answer.text


def test_a_number_that_is_no_exact_integer_is_refused(api):
    for seed in (1.5, True, "1", 2.0**60):
        with pytest.raises(RefusedError, match="422 invalid: seed"):
            api.start("boast", "human", "random", seed=seed)


def test_the_documents_largest_seed_is_the_servers(api):
    schema = api.get("/openapi.json")["components"]["schemas"]
    largest = schema["NewTable"]["properties"]["seed"]["anyOf"][0]["maximum"]
    assert schema["Question"]["properties"]["seed"]["maximum"] == largest
    api.start("boast", "human", "random", seed=largest)
    with pytest.raises(RefusedError, match="422 invalid: seed"):
        api.start("boast", "human", "random", seed=largest + 1)


def test_a_wrong_method_is_told_the_right_ones(api):
    allowed = {API + path: {method for method, same in routes() if same == path} for _, path in routes()}
    allowed |= {path: {"GET"} for path in ("/", "/static/index.html", f"{API}/openapi.json")}
    for path, methods in allowed.items():
        answer = api.http.put(path)
        assert (answer.status_code, set(answer.headers["allow"].split(", ")) - {"HEAD"}) == (405, methods), path


def test_a_missing_token_is_asked_for_and_the_document_tells_of_it(serve):
    http = serve(token="sesame").http
    for method, path in routes():
        answer = http.request(method, API + path)
        assert (answer.status_code, answer.headers["www-authenticate"].split()[0]) == (401, "Bearer")
    document = http.get(f"{API}/openapi.json", headers={"authorization": "Bearer sesame"}).json()
    (needed,) = document["security"]
    assert [document["components"]["securitySchemes"][name]["scheme"] for name in needed] == ["bearer"]
    assert {} in serve().get("/openapi.json")["security"]


@pytest.mark.skipif(not all(map(shutil.which, ("bash", "curl", "jq"))), reason="the manual's lines need curl and jq")
def test_the_manuals_curl_lines_print_what_it_shows(saves):
    page = (ROOT / "docs" / "http-api.md").read_text(encoding="utf-8")
    lines = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL)).splitlines()
    typed = "\n".join(line.removeprefix("$ ") for line in lines if line.startswith(("$ ", "    ")))
    shown = [line for line in lines if not line.startswith(("$ ", "    "))]
    with running_server(saves) as (_, address):
        script = "export no_proxy=127.0.0.1\n" + typed.replace("http://127.0.0.1:8765", address)
        printed = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, cwd=saves.parent, check=True)
    assert printed.stdout.replace('"stale"}', '"stale"}\n').splitlines() == shown  # a body ends with no new line
