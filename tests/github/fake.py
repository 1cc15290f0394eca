"""A GitHub on loopback, backed by real git repositories.

    from tests.github.fake import github  # the fixture; tests/github/ has it through conftest.py

    def test_something(github, tmp_path):
        github.repo.commit({"skills/demo/SKILL.md": "..."})
        issue = github.repo.open_issue("It failed.")

        @github.route("GET", r"/user-attachments/files/1/(?P<name>.+)", api=False)
        def attachment(request, name):
            return Reply(200, b"bytes")

        os.environ.update(github.env())       # or github.client()
        ...
        assert [str(request) for request in github.requests] == [...]

A handler returns JSON, returns a `Reply` or raises one. Later routes win. A pattern that starts with `REPO`
gets the `FakeRepo` as `repo`.
"""

import json
import re
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from tests.github.fake_repo import BOT, FakeRepo, Reply, refusal
from tests.github.fake_routes import REPO, ROUTES

__all__ = ["BOT", "REPO", "TOKEN", "FakeGitHub", "Reply", "github", "refusal"]

TOKEN = "token-of-the-workflow"


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    """With lower-case names."""
    json: object
    login: str | None
    hub: "FakeGitHub" = field(repr=False)

    def __str__(self):
        return f"{self.method} {self.path}"


@dataclass
class Fault:
    """Answers in place of the routes. A `reply` of None drops the connection."""

    matches: object
    reply: Reply | None
    after_effect: bool
    times: float


class FakeGitHub:
    def __init__(self, folder, prefix=""):
        """`prefix` is "/api/v3" for an Enterprise Server."""
        self.folder = folder
        self.prefix = prefix
        self.repos = {}
        self.tokens = {TOKEN: BOT}
        self.denied = set()
        """Permissions that every token lacks, such as "statuses: write"."""
        self.requests = []
        self.faults = []
        self.before_request = lambda request: None
        self.lock = threading.RLock()
        self._routes = [(method, pattern, handler, True) for method, pattern, handler in ROUTES]
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.api_url = self.url + prefix
        self.repo = self.add_repo("acme/skills")

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def add_repo(self, name, private=False):
        self.repos[name] = FakeRepo(self, name, private)
        return self.repos[name]

    def route(self, method, pattern, api=True):
        """Add or replace a route. One with `api=False` has no prefix and needs no token."""

        def register(handler):
            self._routes.insert(0, (method, pattern, handler, api))
            return handler

        return register

    def fail(self, matches, reply, *, after_effect=False, times=1):
        """`matches` is a pattern to search for in "METHOD /path", or a function of the request."""
        test = matches if callable(matches) else lambda request: re.search(matches, str(request))
        self.faults.append(Fault(test, reply, after_effect, times))

    def env(self, repo=None, token=TOKEN):
        return {
            "GITHUB_API_URL": self.api_url,
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_REPOSITORY": (repo or self.repo).name,
            "GITHUB_TOKEN": token,
        }

    def client(self, repo=None, token=TOKEN):
        from skillmend.github.client import Client

        return Client((repo or self.repo).name, token, self.api_url)

    @property
    def writes(self):
        return [str(request) for request in self.requests if request.method != "GET"]

    def answer(self, request):
        self.before_request(request)
        with self.lock:
            self.requests.append(request)
            fault = next((one for one in self.faults if one.times and one.matches(request)), None)
            if not fault:
                return self._dispatch(request)
            fault.times -= 1
            if fault.after_effect:
                self._dispatch(request)
            return fault.reply

    def _dispatch(self, request):
        for method, pattern, handler, api in self._routes:
            found = method == request.method and re.fullmatch(self.prefix * api + pattern, request.path)
            if not found:
                continue
            if api and not request.login:
                return refusal(401, "Bad credentials")
            arguments = found.groupdict()
            if "repo" in arguments:
                if arguments["repo"] not in self.repos:
                    break
                arguments["repo"] = self.repos[arguments["repo"]]
            try:
                result = handler(request, **arguments)
            except Reply as reply:
                return reply
            return result if isinstance(result, Reply) else Reply(201 if method == "POST" else 200, result)
        return refusal(404, "Not Found")


class _Server(ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        # Some tests kill the client on purpose.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        hub, url = self.server.hub, urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        sent = self.rfile.read(int(headers.get("content-length", 0)))
        login = hub.tokens.get(headers.get("authorization", "").partition(" ")[2])
        query = dict(parse_qsl(url.query))
        body = json.loads(sent) if sent else None
        reply = hub.answer(Request(self.command, unquote(url.path), query, headers, body, login, hub))
        if reply is None:
            self.close_connection = True
            return
        is_raw = isinstance(reply.body, bytes)
        data = reply.body if is_raw else b"" if reply.body is None else json.dumps(reply.body).encode()
        kind = "application/octet-stream" if is_raw else "application/json; charset=utf-8"
        self.send_response(reply.status)
        for name, value in {"Content-Type": kind, "Content-Length": len(data), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = serve  # noqa: N815

    def log_message(self, *arguments):
        pass


@pytest.fixture
def github(tmp_path_factory):
    """Serves the public repository acme/skills, with the people of `FakeRepo.roles`."""
    with FakeGitHub(tmp_path_factory.mktemp("github")) as hub:
        yield hub
