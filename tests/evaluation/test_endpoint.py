"""`llm:MODEL`, against a server of our own. Every test has the base URL point at that."""

import io
import json
import sys
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from red7_agents import EndpointError, evaluate, load
from red7_agents.cli import main
from red7_agents.registry import imports_code
from red7_env import Red7Error, Rules
from tests.agents.test_text_agent import VIEW, first_listed
from tests.play.doubles import COACH

KEY = "sk-test-0123456789"


def completion(reply):
    return 200, {"choices": [{"message": {"role": "assistant", "content": reply}}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append((self.path, self.headers["authorization"], request["model"]))
        if answer := self.server.answer(request["messages"][0]["content"]):
            status, body = answer
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def answer(self, text):
        return completion(first_listed(text))


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with Server(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr("time.sleep", lambda _: None)  # between the client's retries
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.shutdown()


def test_eval_reports_the_share_of_invalid_replies(server, red7):
    server.answer = lambda text: completion(first_listed(text) if "refused" in text else None)
    command = "eval", "llm:Qwen/Qwen3:8b", "greedy", "--variant", "tiny", "--games", 6
    report = red7.json(*command, "--records", "games")
    assert report["agent_invalid_share"] == 0.5 and "opponent_invalid_share" not in report
    assert set(server.requests) == {("/v1/chat/completions", f"Bearer {KEY}", "Qwen/Qwen3:8b")}
    assert not any(KEY in path.read_text() for path in Path("games").iterdir())
    assert "50.0% of the replies of llm:Qwen/Qwen3:8b" in red7.output(*command)


def test_the_requests_of_a_match_run_concurrently(server, red7):
    met = threading.Event()

    def answer(_):
        if len(server.requests) >= 4:
            met.set()
        return completion("fold") if met.wait(5) else (400, {})

    server.answer = answer
    assert red7.json("eval", "llm:m", "greedy", "--games", 8)["share"] == 0


def test_a_failure_ends_the_match_with_its_cause_and_the_result_so_far(server, capsys):
    def answer(_):
        return completion("fold") if len(server.requests) < 60 else (400, {"error": f"no {KEY}!"})

    server.answer = answer
    assert main(["eval", "greedy", "llm:m", "--games", "200", "--json"]) == 2
    out, err = capsys.readouterr()
    report = json.loads(out)
    assert 0 < report["games"] < 60 and f"after {report['deals']} of 100 deals" in err
    assert "agent llm:m: the endpoint failed: status 400: no ***!" in err

    server.requests = []
    with pytest.raises(EndpointError, match="status 400") as failure:
        evaluate("greedy", "llm:m", Rules(), 200)
    assert failure.value.result.share == 1
    assert KEY not in "".join(traceback.format_exception(failure.value))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, {"error": {"message": f"wrong key {KEY[:12]}..."}}), "refused OPENAI_API_KEY"),
        ((404, {"error": {"message": "no model m"}}), "status 404.*no model m"),
        ((500, b"x" * 9999), "status 500"),
        ((200, b"<html>"), "JSONDecodeError"),
        ((200, {"choices": []}), "not a chat completion"),
        (completion(["fold"]), "not a chat completion"),
        (None, "Connection error"),
    ],
)
def test_each_failure_is_named(server, answer, cause):
    server.answer = lambda _: answer
    with pytest.raises(EndpointError, match=cause) as failure:
        load("llm:m").act(VIEW)
    assert KEY[:12] not in str(failure.value) and len(str(failure.value)) < 400


@pytest.mark.parametrize("key", ["", f"{KEY}\n", f"{KEY}é"])
def test_an_unusable_key_is_refused_and_not_shown(server, red7, monkeypatch, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    message = red7.refusal("eval", "llm:m", "greedy")
    assert "needs OPENAI_API_KEY" in message and KEY not in message and not server.requests


def test_other_refusals(monkeypatch):
    with pytest.raises(Red7Error, match="needs a model's name"):
        load("llm: ")
    with pytest.raises(Red7Error, match="has no temperature"):
        load("llm:org/m", temperature=1)
    assert imports_code("llm:org/m")  # so that a run's file never calls an endpoint by itself
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(Red7Error, match="needs the llm extra"):
        load("llm:m")


def test_a_person_plays_against_it(server, monkeypatch, capsys):
    monkeypatch.setattr("red7_agents.commands.play.load_coach", lambda *_: COACH)
    monkeypatch.setattr(sys, "stdin", io.StringIO("1\n" * 9))
    assert main(["play", "--terminal", "--opponent", "llm:m", "--seed", "3"]) == 0
    assert "llm:m played" in capsys.readouterr().out and server.requests
