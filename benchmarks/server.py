"""`ugmmt serve` over loopback: many clients at once, and a caption behind a long text.

Each caption is a Test2016 sentence, and a client sends its next when the last is answered.
Rounds alternate between one client and 32, on the same sentences. Then each caption is sent alone
and behind a text from FLORES, in turns.

    python benchmarks/server.py --data ../shared/data --output results/server.json
"""

import argparse
import http.client
import json
import os
import random
import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil
from harness import UGMMT, multi30k_lines, write_report

from ugmmt import Translator

CLIENTS = 32
LONG_CHARACTERS, FINISHED_CHARACTERS = 30_000, 3_000
FIGURES = ("log_probability", "uncertainty", "confidence")
Record = dict[str, Any]


@dataclass
class Round:
    records: list[Record | None]
    latencies: list[float]
    seconds: float

    @property
    def throughput(self) -> float:
        return sum(record is not None for record in self.records) / self.seconds


@contextmanager
def running_server(model: str) -> Iterator[int]:
    command = [*UGMMT, "serve", "--model", model, "--port", "0"]
    environment = {name: value for name, value in os.environ.items() if name != "UGMMT_API_KEY"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        assert server.stderr
        try:
            for line in server.stderr:
                print(line, end="", file=sys.stderr)
                if address := re.search(r"http://127\.0\.0\.1:(\d+)", line):
                    break
            else:
                sys.exit("The server did not start.")
            # An unread pipe would fill up and stop the server.
            threading.Thread(target=sys.stderr.writelines, args=[server.stderr]).start()
            yield int(address[1])
        finally:
            server.terminate()
            server.wait()


def connect(port: int) -> closing[http.client.HTTPConnection]:
    return closing(http.client.HTTPConnection("127.0.0.1", port, timeout=600))


def send(connection: http.client.HTTPConnection, text: str) -> None:
    body = json.dumps({"texts": [text]}).encode()
    connection.request("POST", "/v1/translate", body, {"Content-Type": "application/json"})


def ask(connection: http.client.HTTPConnection, text: str) -> Record | None:
    """Return the record, or None if the request was lost or refused. It is never retried."""
    try:
        send(connection, text)
        response = connection.getresponse()
        content = response.read()
    except (OSError, http.client.HTTPException):
        connection.close()
        return None
    return json.loads(content)["translations"][0] if response.status == 200 else None


def run_round(port: int, texts: list[str], clients: int) -> Round:
    records: list[Record | None] = [None] * len(texts)
    latencies = [0.0] * len(texts)

    def client(first: int) -> None:
        with connect(port) as connection:
            for index in range(first, len(texts), clients):
                sent = time.perf_counter()
                records[index] = ask(connection, texts[index])
                latencies[index] = time.perf_counter() - sent

    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(client, range(clients)))
    return Round(records, latencies, time.perf_counter() - started)


def spread(values: list[float]) -> dict[str, float]:
    summary = {"median": statistics.median(values), "min": min(values), "max": max(values)}
    return {name: round(value, 2) for name, value in summary.items()}


def load_figures(rounds: list[Round]) -> dict[str, Any]:
    latencies = [1000 * latency for each in rounds for latency in each.latencies]
    return {
        "requests_per_second": spread([each.throughput for each in rounds]),
        "latency_ms": spread(latencies),
        "requests": len(latencies),
        "lost": sum(record is None for each in rounds for record in each.records),
    }


def agreement(alone: list[Round], together: list[Round]) -> dict[str, Any]:
    pairs = [
        (one, other)
        for first, second in zip(alone, together, strict=True)
        for one, other in zip(first.records, second.records, strict=True)
        if one and other
    ]
    same = [
        (one, other)
        for one, other in pairs
        if all(one[name] == other[name] for name in ("source", "translation", "review", "error"))
    ]
    differences = [
        abs(one[name] - other[name])
        for one, other in same
        for name in FIGURES
        if one[name] is not None
    ]
    return {
        "compared": len(pairs),
        "different": len(pairs) - len(same),
        "largest_figure_difference": max(differences, default=None),
    }


def many_clients(model: str, captions: list[str], sentences: int, rounds: int) -> dict[str, Any]:
    alone, together = [], []
    with running_server(model) as port:
        for clients in (1, CLIENTS):  # Warm up.
            run_round(port, captions[-CLIENTS:], clients)
        for number in range(rounds):
            texts = captions[number * sentences :][:sentences]
            alone.append(run_round(port, texts, 1))
            together.append(run_round(port, texts, CLIENTS))
    if not all(each.throughput for each in alone):
        sys.exit("The server answered no request.")
    ratios = [many.throughput / one.throughput for one, many in zip(alone, together, strict=True)]
    return {
        "model": Path(model).name,
        "clients": CLIENTS,
        "alone": load_figures(alone),
        "together": load_figures(together),
        "throughput_ratio": spread(ratios),
        "answers": agreement(alone, together),
        "load_average": load_average(),
    }


def seconds_for(port: int, text: str) -> float:
    answered = run_round(port, [text], 1)
    if not answered.throughput:
        sys.exit("The server lost a request.")
    return answered.seconds


def slowdown(alone: list[float], behind: list[float]) -> dict[str, Any]:
    return {
        "captions": len(alone),
        "seconds_alone": spread(alone),
        "seconds_behind": spread(behind),
        "ratio": spread([late / early for early, late in zip(alone, behind, strict=True)]),
        "load_average": load_average(),
    }


def behind_an_abandoned_text(port: int, text: str, captions: list[str]) -> dict[str, Any]:
    rng, alone, behind, stopping = random.Random(0), [], [], []
    for caption in captions:
        alone.append(seconds_for(port, caption))
        with connect(port) as connection:
            send(connection, text)
            time.sleep(rng.uniform(0.5, 5))
            behind.append(seconds_for(port, caption))
        stopping.append(seconds_for(port, ""))  # It is answered when the model comes free.
    return {"characters": len(text), **slowdown(alone, behind), "seconds_to_stop": spread(stopping)}


def behind_a_finished_text(port: int, text: str, captions: list[str]) -> dict[str, Any]:
    """An abandoned text never reaches the later stages, such as the beam."""
    rng, behind = random.Random(0), []
    with ThreadPoolExecutor(1) as pool:
        long = pool.submit(run_round, port, [text], 1)
        for caption in captions:
            time.sleep(rng.uniform(0.5, 5))
            if long.done():
                break
            behind.append(seconds_for(port, caption))
    alone = [seconds_for(port, caption) for caption in captions[: len(behind)]]
    return {"characters": len(text), **slowdown(alone, behind)}


def against_the_library(port: int, model: str, text: str) -> dict[str, Any]:
    """What slices cost a text that has the server to itself, and whether they change its record."""
    translator = Translator.load(model)
    translator.translate(["A dog runs."])
    started = time.perf_counter()
    (whole,) = translator.translate([text])
    seconds = time.perf_counter() - started
    served = run_round(port, [text], 1)
    return {
        "characters": len(text),
        "seconds_in_the_library": round(seconds, 1),
        "seconds_in_the_server": round(served.seconds, 1),
        "answers": agreement([served], [replace(served, records=[whole.to_dict()])]),
        "load_average": load_average(),
    }


def long_texts(model: str, prose: str, captions: list[str], samples: int) -> dict[str, Any]:
    finished, other = (prose[n * FINISHED_CHARACTERS :][:FINISHED_CHARACTERS] for n in (0, 1))
    with running_server(model) as port:
        seconds_for(port, captions[-1])  # Warm up.
        return {
            "model": Path(model).name,
            "abandoned": behind_an_abandoned_text(
                port, prose[:LONG_CHARACTERS], captions[:samples]
            ),
            "finished": behind_a_finished_text(port, finished, captions[samples:]),
            "undisturbed": against_the_library(port, model, other),
        }


def load_average() -> float:
    """Of the last minute, the benchmark's own work included."""
    return round(psutil.getloadavg()[0], 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="holds multi30k/ and general/")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--model", default="en-de", help="for many clients")
    parser.add_argument("--sentences", type=int, default=96, help="in each round")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--long-model", default="general", help="for the long texts")
    parser.add_argument("--samples", type=int, default=12, help="captions behind the longest text")
    arguments = parser.parse_args()
    captions = multi30k_lines(arguments.data, "test_2016_flickr", "en")
    if not 0 < arguments.sentences * arguments.rounds <= len(captions):
        parser.error(f"all rounds together take 1 to {len(captions)} sentences")
    prose = " ".join((arguments.data / "general/flores-dev.en").read_text("utf-8").splitlines())
    results = {
        "many_clients": many_clients(
            arguments.model, captions, arguments.sentences, arguments.rounds
        ),
        "long_texts": long_texts(arguments.long_model, prose, captions, arguments.samples),
    }
    write_report(arguments.output, results)


if __name__ == "__main__":
    main()
