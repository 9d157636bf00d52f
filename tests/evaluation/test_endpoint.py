"""`llm:MODEL`, against a server of our own. Every test has the base URL point at that."""

import io
import json
import signal
import subprocess
import sys
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from red7_agents import EndpointError, Mixture, evaluate, exploitability, interrupts, load
from red7_agents.cli import main
from red7_agents.registry import LLM, parse
from red7_env import Red7Error, Rules, text_to_action
from tests.agents.test_text_agent import VIEW, first_listed
from tests.play.doubles import COACH

KEY = "sk-test-0123456789"


def completion(reply, **choice):
    return 200, {"choices": [{"message": {"role": "assistant", "content": reply}, **choice}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append((self.path, self.headers["authorization"], request["model"]))
        self.server.settings = {k: v for k, v in request.items() if k not in ("model", "messages")}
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
        server.requests, server.waits = [], []
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr("time.sleep", server.waits.append)  # between the client's retries
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.shutdown()


def test_eval_reports_the_share_of_invalid_replies(server, red7):
    server.answer = lambda text: completion(first_listed(text) if "refused" in text else "what?")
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
        ((429, {"error": "slow down"}), "status 429"),
        (completion("fold", finish_reason="error"), "finish_reason 'error'"),
        (completion("", error={"message": "overloaded"}), "overloaded"),
        ((200, {"error": {"message": f"no credit for {KEY}"}}), "no credit"),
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
    assert parse("llm:org/m").kind == LLM  # so that a run's file never calls an endpoint by itself
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(Red7Error, match="needs the llm extra"):
        load("llm:m")


def test_a_person_plays_against_it(server, monkeypatch, capsys):
    monkeypatch.setattr("red7_agents.commands.play.load_coach", lambda *_: COACH)
    monkeypatch.setattr(sys, "stdin", io.StringIO("1\n" * 9))
    assert main(["play", "--terminal", "--opponent", "llm:m", "--seed", "3"]) == 0
    assert "llm:m played" in capsys.readouterr().out and server.requests


@pytest.mark.parametrize("answer", [completion("fold", finish_reason="length"), completion(None)])
def test_a_reply_that_is_cut_off_is_named_and_never_played(server, red7, answer):
    server.answer = lambda text: completion(first_listed(text)) if "cut off" in text else answer
    assert load("llm:m").act(VIEW) == VIEW.legal_actions()[0]
    command = "eval", "llm:m", "greedy", "--games", 4
    report = red7.json(*command)
    assert (report["agent_cut_off_share"], report["agent_invalid_share"]) == (0.5, 0)
    assert "cut off      50.0% of the replies of llm:m" in red7.output(*command)


def test_a_reply_in_parts_is_read_without_its_thinking(server):
    parts = [{"type": "text", "text": text} for text in ("palette ", "R7")]
    parts.append({"type": "thinking", "text": r"\boxed{fold}"})
    status, body = completion(parts, error=None, finish_reason="stop")
    server.answer = lambda _: (status, body | {"error": None})
    assert load("llm:m").act(VIEW) == text_to_action("palette R7") and len(server.requests) == 1


@pytest.mark.parametrize("status", [429, 503])
def test_it_waits_a_minute_for_a_busy_server(server, status):
    server.answer = lambda _: (status, {}) if sum(server.waits) < 60 else completion("palette R7")
    agent = load("llm:m")
    assert agent.act(VIEW) == text_to_action("palette R7") and agent.replies == 1


def test_it_does_not_wait_for_a_server_that_is_not_there(server):
    server.answer = lambda _: None
    with pytest.raises(EndpointError):
        load("llm:m").act(VIEW)
    assert sum(server.waits) < 2


def test_settings_follow_the_models_name(server, red7):
    only_one = threading.Lock()

    def answer(_):
        if not only_one.acquire(blocking=False):
            return 400, {"error": "one at a time"}
        threading.Event().wait(0.01)
        only_one.release()
        return completion("fold")

    server.answer = answer
    name = "llm:r+:8b+concurrency:1+temperature:0.5+seed:7 + Max-Tokens:99"
    assert red7.json("eval", name, "greedy", "--games", 16)["share"] < 0.5
    assert server.settings == {"temperature": 0.5, "seed": 7, "max_tokens": 99}
    assert {model for *_, model in server.requests} == {"r+:8b"}
    load("llm:m").act(VIEW)
    assert not server.settings


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("+heat:1", "'heat:1' is no setting.*temperature"),
        ("+temperature=1", r"write \+NAME:VALUE"),
        ("+temperature:nan", "temperature must be a number"),
        ("+max_tokens:lots", "max_tokens must be a whole number.*'lots'"),
        ("+concurrency:0", "concurrency must be"),
        ("+seed:" + "9" * 5000, "seed must be"),
        ("+seed:1+seed:2", "twice"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_setting_is_refused(settings, cause):
    with pytest.raises(Red7Error, match=cause):
        load(f"llm:m{settings}")


def test_every_measure_says_that_a_model_never_answers(server, red7):
    server.answer = lambda _: completion("what?")
    note = "100.0% of the replies of llm:m were invalid"
    assert note in str(evaluate("greedy", "llm:m", Rules(), 4))
    small = "--variant", "2x2x1"
    for command in (
        ("tournament", "llm:m", "greedy", "--games", 4),
        ("eval", "llm:m", "greedy", "--exact", *small),
        ("exploit", "llm:m", "--exact", "--openings", 3, *small),
    ):
        assert red7.output(*command).count(note) == 1
        assert 'invalid_share": 1.0' in red7.output(*command, "--json")


@pytest.mark.slow
@pytest.mark.parametrize(
    "budget", [("search", "--search-games", 2), ("training", "--steps", 1, "--games", 2)]
)
def test_a_response_to_a_model_that_never_answers_says_so(server, red7, budget):
    server.answer = lambda _: completion("what?")
    text = red7.output(
        "exploit", "llm:m", "--variant", "2x3x1", "--threads", 1, "--method", *budget
    )
    assert text.count("100.0% of the replies of llm:m were invalid") == 1


def test_work_that_would_flood_the_endpoint_is_refused_with_its_size(server, red7):
    server.answer = lambda _: (400, {})
    exact, count = ("--exact", "--variant", "tiny"), "about 9,400,000 requests"
    assert count in red7.refusal("exploit", "llm:m", *exact)
    assert "about 93,000 requests" in red7.refusal("eval", "greedy", "llm:m", *exact)
    assert "requests" in red7.refusal("exploit", "llm:m", "--method", "search")
    with pytest.raises(Red7Error, match=count):
        exploitability(Mixture(["greedy", "llm:m"]), Rules.from_variant("tiny"))
    assert not server.requests


def test_a_stop_ends_the_wait_for_a_reply(server):
    released = threading.Event()

    def answer(_):
        interrupts.stopping.set()
        released.wait(10)
        server.answered = True
        return completion("fold")

    server.answer, server.answered = answer, False
    with interrupts.interrupting([]), pytest.raises(KeyboardInterrupt):
        load("llm:m+concurrency:1").act(VIEW)
    assert not server.answered
    released.set()


@pytest.mark.slow
@pytest.mark.parametrize("answer", [(429, {}), None], ids=["retrying", "waiting"])
def test_ctrl_c_ends_the_process_while_it_waits(server, answer):
    asked, released = threading.Event(), threading.Event()
    server.answer = lambda _: asked.set() or answer or (released.wait() and None)
    command = sys.executable, "-m", "red7_agents", "eval", "llm:m", "greedy"
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert asked.wait(300)
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=20)[1]
            assert process.returncode == 130
        finally:
            process.kill()
            released.set()
