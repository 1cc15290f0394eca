"""The files that an issue links to: attachments, files of the repository and workflow artifacts."""

import re
from http import HTTPStatus
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit

import requests

from skillmend.errors import SkillmendError
from skillmend.github.client import TIMEOUT_SECONDS
from skillmend.redact import redact
from skillmend.run.limits import MIB
from skillmend.run.load import Source
from skillmend.text import clip

MAX_BYTES = 200 * MIB
"""For all the files of one issue together."""

_MAX_REDIRECTS = 5
_MAX_REF_PARTS = 4
# Without ASCII, other letters would match too, and spell another host.
_CASELESS = re.IGNORECASE | re.ASCII
_SIGN_IN = re.compile(r"/(login|session|sso|saml|(orgs|enterprises)/[^/]+/(sso|saml))\b")
# The head of a pull request can be moved by its author after the label was set.
_PULL_REF = re.compile(r"(refs/)?pull/")

_ALTERNATIVES = (
    "Send the run with `skillmend report`, paste it in a fenced block, "
    "or link to a file or workflow artifact of this repository"
)
_REMEDIES = {
    "attachment": f"{_ALTERNATIVES}. To read a private repository's attachments, "
    "set the action's `attachment-token` to a classic personal access token.",
    "file": "Check the link, and that the workflow has the permission `contents: read`.",
    "artifact": "Check that it has not expired, and that the workflow has the permission `actions: read`.",
}


class Unavailable(SkillmendError):
    """A link that trying again would not help. The rest of the report may still be enough."""


class Link(NamedTuple):
    kind: Literal["attachment", "file", "artifact"]
    name: str
    urls: tuple[str, ...]
    """Tried in turn, because a link to a file does not say where its branch name ends."""

    def __str__(self) -> str:
        return f"{self.kind} {clip(redact(self.name), 80)}"


class Site(NamedTuple):
    """Where one repository lives. Only URLs that are built from these are ever requested."""

    web_urls: set[str]
    api_url: str
    repository: str

    def link(self, url: str) -> Link | None:
        """What the URL stands for, or None when it is no file of this repository."""
        path = unquote(re.split(r"[?#]", url)[0])
        if {".", ".."} & set(re.split(r"[/\\]", path)):
            return None
        web, repository = f"(?:{'|'.join(map(re.escape, self.web_urls))})", re.escape(self.repository)
        api = f"{self.api_url}/repos/{self.repository}"
        if match := re.fullmatch(
            rf"({web})(/(?:user-attachments|{repository})/files/\d+/([^/]+))", path, _CASELESS
        ):
            return Link("attachment", match[3], (match[1].lower() + quote(match[2]),))
        if match := re.fullmatch(
            rf"{web}/{repository}/(?:actions/runs|suites)/\d+/artifacts/([0-9]+)/?", path, _CASELESS
        ):
            return Link("artifact", f"{match[1]}.zip", (f"{api}/actions/artifacts/{match[1]}/zip",))
        files = f"{web}/{repository}/(?:blob|raw)"
        if "https://github.com" in self.web_urls:
            files += rf"|https://raw\.githubusercontent\.com/{repository}"
        match = re.fullmatch(rf"(?:{files})/(?:refs/(?:heads|tags)/)?([^/]+/.+)", path, _CASELESS)
        if not match or _PULL_REF.match(match[1]):
            return None
        parts = [quote(part, safe="") for part in match[1].split("/")]
        urls = (
            f"{api}/contents/{'/'.join(parts[cut:])}?ref={'/'.join(parts[:cut])}"
            for cut in range(1, min(len(parts), _MAX_REF_PARTS + 1))
        )
        return Link("file", unquote(parts[-1]), tuple(urls))


def download(link: Link, token: str | None, limit: int) -> Source:
    """Fetch at most `limit` bytes. The token goes with the first request, and never follows a redirect."""
    try:
        for url in link.urls:
            with _open(link, url, token) as response:
                if response.status_code != HTTPStatus.NOT_FOUND:
                    return Source(link.name, _read(link, response, limit))
    except requests.RequestException as error:
        # The error's text is left out: it holds the signed URL.
        raise _interrupted(link, type(error).__name__) from error
    raise _unavailable(link, "it does not exist, or the workflow may not read it (HTTP 404)")


def _open(link: Link, url: str, token: str | None) -> requests.Response:
    headers = {"Accept": "application/vnd.github.raw+json"} if link.kind == "file" else {}
    credentials = {"Authorization": f"Bearer {token}"} if token else {}
    for _ in range(_MAX_REDIRECTS + 1):
        response = requests.get(
            url,
            headers=headers | credentials,
            auth=lambda request: request,  # Otherwise requests adds a password from ~/.netrc.
            allow_redirects=False,
            stream=True,
            timeout=TIMEOUT_SECONDS,
        )
        if not response.is_redirect:
            return response
        response.close()
        target = urlsplit(urljoin(url, response.headers["Location"]))
        if _SIGN_IN.match(target.path):
            raise _unavailable(link, "GitHub asked for a sign-in")
        if target.scheme not in ("https", urlsplit(url).scheme):
            raise _unavailable(link, "it redirects to an address that is not encrypted")
        url, credentials = target.geturl(), {}
    raise _unavailable(link, "it redirects too often")


def _read(link: Link, response: requests.Response, limit: int) -> bytes:
    status = response.status_code
    is_rate_limited = (
        "Retry-After" in response.headers or response.headers.get("X-RateLimit-Remaining") == "0"
    )
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS:
        raise _interrupted(link, f"HTTP {status}")
    if status != HTTPStatus.OK:
        raise (_interrupted if is_rate_limited else _unavailable)(link, f"GitHub refused with HTTP {status}")
    if response.headers.get("Content-Type", "").startswith("text/html"):
        raise _unavailable(link, "GitHub sent a web page, such as its sign-in form, in place of the file")
    data = bytearray()
    for chunk in response.iter_content(2**16):
        data += chunk
        if len(data) > limit:
            raise SkillmendError(
                f"The {link} takes this issue's files past the limit of {MAX_BYTES // MIB} MiB.",
                "Send only the run that failed, or condense it with `skillmend report`.",
            )
    return bytes(data)


def _unavailable(link: Link, why: str) -> Unavailable:
    return Unavailable(f"The {link} could not be downloaded: {why}.", _REMEDIES[link.kind])


def _interrupted(link: Link, why: str) -> SkillmendError:
    return SkillmendError(f"The download of the {link} failed ({why}).", "Run the workflow again.")
