import http.client
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import closing

import httpx
import pytest
from web import png

from ugmmt import UgmmtError
from ugmmt.app.commands.serve import serve


def test_a_port_in_use_is_refused_before_the_model_is_looked_for():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UgmmtError, match="--port"):
        serve(model="no such model", port=taken.getsockname()[1])


@pytest.mark.parametrize("key", ["", "two words", "clé"])
def test_an_unusable_api_key_never_leaves_the_server_open(monkeypatch, key):
    monkeypatch.setenv("UGMMT_API_KEY", key)
    with pytest.raises(UgmmtError, match="UGMMT_API_KEY"):
        serve(model="no such model", port=0)


def test_the_command_reads_its_glossary(tmp_path, monkeypatch):
    from backends_for_tests import Dictionary
    from fastapi.testclient import TestClient

    from ugmmt import Translator

    answers = []

    def ask(app, listener):
        answers.append(TestClient(app).post("/v1/translate", data={"text": "The dog runs."}).json())

    monkeypatch.setattr("ugmmt.app.server.listening.run", ask)
    monkeypatch.setattr(Translator, "load", lambda *_, **__: Translator.from_backend(Dictionary()))
    with pytest.raises(UgmmtError, match=r"terms\.csv was not found"):
        serve(model="dictionary", port=0, glossary=tmp_path / "terms.csv")
    (tmp_path / "terms.csv").write_text("en,de\ndog,Dackel\n")
    serve(model="dictionary", port=0, glossary=tmp_path / "terms.csv")
    assert answers[0]["translations"][0]["translation"] == "Der Dackel rennt."


STUCK_SERVER = """
import threading
from ugmmt.app.server.api import create_app
from ugmmt.app.server.limits import Limits
from ugmmt.app.server.listening import listen, run

class Stuck:
    source, target = "en", "de"

    def translate(self, *_, **__):
        print("working", flush=True)
        threading.Event().wait()

limits = Limits(stalled_seconds=600, upload_seconds=600, shutdown_seconds=0.2)
with listen("127.0.0.1", 0) as listener:
    print(listener.getsockname()[1], flush=True)
    run(create_app(Stuck(), limits=limits), listener)
"""


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_neither_a_slow_upload_nor_a_stuck_model_outlasts_a_signal(stop):
    def post(port, body, length):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        headers = {"Content-Type": "application/json", "Content-Length": str(length)}
        connection.request("POST", "/v1/translate", body, headers)
        return closing(connection)

    command = [sys.executable, "-c", STUCK_SERVER]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            port = int(server.stdout.readline())
            with post(port, b"{", 100) as slow, post(port, b'{"texts":["a"]}', 15) as stuck:
                assert server.stdout.readline() == "working\n"
                server.send_signal(stop)
                server.wait(60)
                for connection in (slow, stuck):
                    response = connection.getresponse()
                    assert (response.status, b"stopping" in response.read()) == (503, True)
        finally:
            server.kill()
        assert "Traceback" not in server.stderr.read()


def test_the_command_answers_as_the_library_does_and_stops_when_told(toy_run):
    from ugmmt import Translator

    texts = ["A man in a shirt runs.", "", "A dog in a shirt sits. A boy in a shirt jumps."]
    translator = Translator.load(toy_run, device="cpu")
    command = [sys.executable, "-m", "ugmmt.app", "serve", "--model", toy_run, "--port", "0"]
    environment = os.environ | {"UGMMT_API_KEY": "secret", "OMP_NUM_THREADS": "1"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                assert client.post("/v1/translate", json={"texts": texts}).status_code == 401
                client.headers["Authorization"] = "Bearer secret"
                translated = client.post("/v1/translate", json={"texts": texts}).json()
                form = {"text": texts[0], "translation": "Ein Hund."}
                scored = client.post("/v1/score", data=form, files={"image": png("red")}).json()
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.stderr.read()

    expected = translator.translate(texts) + translator.score(
        texts[:1], ["Ein Hund."], [png("red")]
    )
    answered = translated["translations"] + scored["translations"]
    for answer, record in zip(answered, expected, strict=True):
        assert (answer["translation"], answer["reasons"]) == (record.translation, record.reasons)
        assert answer["log_probability"] == pytest.approx(record.log_probability, abs=1e-4)
