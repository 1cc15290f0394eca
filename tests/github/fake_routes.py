"""The REST endpoints of the fake GitHub, with the refusals and limits of the real ones."""

import base64
from urllib.parse import urlencode

from tests.github.fake_repo import BOT, Reply, refusal, user

REPO = r"/repos/(?P<repo>[^/]+/[^/]+)"
NUMBER = r"(?P<number>\d+)"
ROUTES = []

NOT_FOUND = (404, "Not Found")
FORBIDDEN = (403, "Resource not accessible by integration")


def route(method, pattern, scope=None):
    def register(handler):
        def guarded(request, **arguments):
            if f"{scope}: {'read' if method == 'GET' else 'write'}" in request.hub.denied:
                raise refusal(*FORBIDDEN)
            if isinstance(request.json, dict) and len(request.json.get("body") or "") > 65_536:
                raise refusal(422, "Validation Failed", "body is too long (maximum is 65536 characters)")
            if "number" in arguments:
                arguments["issue"] = found(arguments["repo"].issues.get(int(arguments.pop("number"))))
            return handler(request, **arguments)

        ROUTES.append((method, pattern, guarded))
        return handler

    return register


def found(value):
    if not value:
        raise refusal(*NOT_FOUND)
    return value


def page(request, items):
    size, number = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
    following = f"{request.hub.url}{request.path}?{urlencode({**request.query, 'page': number + 1})}"
    link = {"Link": f'<{following}>; rel="next"'} if len(items) > size * number else {}
    return Reply(200, items[size * (number - 1) : size * number], link)


def resolve(repo, rev):
    return found(repo.run("rev-parse", "-q", "--verify", rev).stdout.decode().strip())


@route("GET", "/user")
def get_user(request):
    return refusal(*FORBIDDEN) if request.login.endswith("[bot]") else user(request.login)


@route("GET", REPO)
def get_repository(request, repo):
    return repo.json


@route("GET", REPO + "/collaborators/(?P<login>[^/]+)/permission")
def get_permission(request, repo, login):
    role = repo.roles.get(login, "none" if repo.private or login.endswith("[bot]") else "read")
    return {"permission": {"triage": "read", "maintain": "write"}.get(role, role), "role_name": role}


# Git data


def ref_json(repo, name):
    target = {"type": "commit", "sha": found(repo.ref(name))}
    return {"ref": f"refs/{name}", "url": f"{repo.url}/git/refs/{name}", "object": target}


@route("GET", REPO + "/git/ref/(?P<name>.+)", "contents")
def get_ref(request, repo, name):
    return ref_json(repo, name)


@route("GET", REPO + "/git/matching-refs/(?P<prefix>.*)", "contents")
def match_refs(request, repo, prefix):
    return [ref_json(repo, name) for name in repo.refs(prefix)]


@route("POST", REPO + "/git/refs", "contents")
def create_ref(request, repo):
    name = request.json["ref"].removeprefix("refs/")
    if repo.ref(name):
        raise refusal(422, "Reference already exists")
    repo.set_ref(name, request.json["sha"])
    return ref_json(repo, name)


def writable_ref(repo, name):
    if not repo.ref(name):
        raise refusal(422, "Reference does not exist")
    if any(repo.head_of(repo.issues[number]) == name for number in repo.queued):
        raise refusal(422, "A pull request for this branch has been added to a merge queue.")
    return repo.ref(name)


@route("PATCH", REPO + "/git/refs/(?P<name>.+)", "contents")
def update_ref(request, repo, name):
    old = writable_ref(repo, name)
    is_checked = name.startswith(repo.fast_forward_only) and not request.json.get("force")
    if is_checked and not repo.is_ancestor(old, request.json["sha"]):
        raise refusal(422, "Update is not a fast forward")
    repo.set_ref(name, request.json["sha"])
    return ref_json(repo, name)


@route("DELETE", REPO + "/git/refs/(?P<name>.+)", "contents")
def delete_ref(request, repo, name):
    writable_ref(repo, name)
    repo.set_ref(name, None)
    return Reply(204)


@route("GET", REPO + "/git/commits/(?P<sha>\\w+)", "contents")
def get_commit(request, repo, sha):
    shown = found(repo.run("log", "-1", "--format=%T%n%P%n%an%n%B", sha, "--").stdout.decode())
    tree, parents, author, message = shown.split("\n", 3)
    return {
        "sha": sha,
        "url": f"{repo.url}/git/commits/{sha}",
        "tree": {"sha": tree},
        "parents": [{"sha": parent} for parent in parents.split()],
        "author": {"name": author},
        "message": message.rstrip("\n"),
    }


@route("POST", REPO + "/git/commits", "contents")
def create_commit(request, repo):
    sent = request.json
    sha = repo.write_commit(sent["tree"], sent.get("parents", []), sent["message"], request.login)
    return get_commit(request, repo, sha)


@route("GET", REPO + "/branches/(?P<name>[^/]+)", "contents")
def get_branch(request, repo, name):
    commit = get_commit(request, repo, found(repo.ref(f"heads/{name}")))
    return {"name": name, "commit": {"sha": commit.pop("sha"), "commit": commit}, "protected": False}


@route("GET", REPO + "/git/trees/(?P<sha>[^/]+)", "contents")
def get_tree(request, repo, sha):
    depth = ["-r", "-t"] if "recursive" in request.query else []
    done = repo.run("ls-tree", "-z", *depth, sha)
    found(done.returncode == 0)
    rows = (row.split("\t", 1) for row in done.stdout.decode().split("\0") if row)
    entries = [
        dict(zip(("mode", "type", "sha"), head.split(), strict=True), path=path) for head, path in rows
    ]
    return {"sha": sha, "tree": entries, "truncated": False}


@route("POST", REPO + "/git/trees", "contents")
def create_tree(request, repo):
    entries = [(one["path"], one["mode"], one["content"]) for one in request.json["tree"]]
    return get_tree(request, repo, repo.write_tree(request.json.get("base_tree"), entries))


@route("GET", REPO + "/git/blobs/(?P<sha>\\w+)", "contents")
def get_blob(request, repo, sha):
    done = repo.run("cat-file", "blob", sha)
    found(done.returncode == 0)
    content = base64.encodebytes(done.stdout).decode()
    return {"sha": sha, "size": len(done.stdout), "encoding": "base64", "content": content}


@route("GET", REPO + "/contents/(?P<path>.+)", "contents")
def get_contents(request, repo, path):
    blob = get_blob(request, repo, resolve(repo, f"{request.query.get('ref', 'main')}:{path}"))
    if "raw" in request.headers.get("accept", ""):
        return Reply(200, base64.b64decode(blob["content"]))
    too_large = {"encoding": "none", "content": ""} if blob["size"] > 2**20 else {}
    return {"type": "file", "path": path, "name": path.rpartition("/")[2], **blob, **too_large}


@route("GET", REPO + "/(?:statuses/|commits/(?=\\w+/statuses))(?P<sha>\\w+)(?:/statuses)?", "statuses")
def list_statuses(request, repo, sha):
    return page(request, repo.statuses.get(sha, [])[::-1])


@route("POST", REPO + "/statuses/(?P<sha>\\w+)", "statuses")
def create_status(request, repo, sha):
    if len(request.json.get("description", "")) > 140:
        raise refusal(422, "Validation Failed", "description is too long (maximum is 140 characters)")
    repo.statuses.setdefault(sha, []).append(status := {**request.json, "creator": user(request.login)})
    return status


# Pull requests


@route("GET", REPO + "/pulls", "pull-requests")
def list_pulls(request, repo):
    pulls = repo.pulls(request.query.get("state", "open"))[::-1]
    return page(request, [one for one in pulls if request.query.get("head") in (None, one["head"]["label"])])


@route("POST", REPO + "/pulls", "pull-requests")
def create_pull(request, repo):
    sent = request.json
    name = f"heads/{sent['head']}"
    if request.login == BOT and not repo.allows_pull_requests:
        raise refusal(403, "GitHub Actions is not permitted to create or approve pull requests.")
    if not repo.ref(name):
        raise refusal(422, "Validation Failed", "head is invalid")
    if any(repo.head_of(pull) == name for pull in repo.pulls("open")):
        raise refusal(422, "Validation Failed", f"A pull request already exists for {sent['head']}.")
    if repo.is_ancestor(repo.ref(name), sent["base"]):
        raise refusal(422, "Validation Failed", f"No commits between {sent['base']} and {sent['head']}")
    if sent.get("draft") and not repo.allows_drafts:
        raise refusal(422, "Validation Failed", "Draft pull requests are not supported in this repository.")
    draft = sent.get("draft", False)
    return repo.open_pull(sent["head"], sent["title"], sent.get("body"), request.login, draft=draft)


@route("GET", f"{REPO}/pulls/{NUMBER}", "pull-requests")
def get_pull(request, repo, issue):
    # The first request starts a test merge, and a later one has its result.
    sides = repo.ref("heads/main"), found(issue.get("head"))["sha"]
    mergeable = repo.merged_tree(*sides) is not None if sides in repo.test_merges else None
    repo.test_merges.add(sides)
    return {**issue, "merged": bool(issue["merged_at"]), "mergeable": mergeable}


@route("PATCH", f"{REPO}/pulls/{NUMBER}", "pull-requests")
def edit_pull(request, repo, issue):
    issue.update(request.json)
    return issue


# Issues


def issue_json(issue):
    return {**issue, "url": issue["issue_url"], "pull_request": {}} if "head" in issue else issue


def may_label(request, repo):
    return request.login.endswith("[bot]") or repo.roles.get(request.login, "read") != "read"


@route("GET", REPO + "/issues", "issues")
def list_issues(request, repo):
    wanted = set(filter(None, request.query.get("labels", "").split(",")))
    issues = [
        issue_json(issue)
        for issue in reversed(repo.issues.values())
        if request.query.get("state", "open") in ("all", issue["state"])
        and wanted <= {label["name"] for label in issue["labels"]}
    ]
    return page(request, issues)


@route("POST", REPO + "/issues", "issues")
def create_issue(request, repo):
    labels = request.json.get("labels", []) if may_label(request, repo) else []
    return repo.open_issue(request.json.get("body"), request.json["title"], request.login, labels)


@route("GET", f"{REPO}/issues/{NUMBER}", "issues")
def get_issue(request, repo, issue):
    return issue_json(issue)


@route("PATCH", f"{REPO}/issues/{NUMBER}", "issues")
def edit_issue(request, repo, issue):
    issue.update(request.json)
    if "labels" in request.json:
        issue["labels"] = []
        repo.label(issue["number"], request.json["labels"])
    return issue_json(issue)


@route("POST", f"{REPO}/issues/{NUMBER}/labels", "issues")
def add_labels(request, repo, issue):
    if not may_label(request, repo):
        raise refusal(403, "Must have admin rights to Repository.")
    repo.label(issue["number"], request.json["labels"] if isinstance(request.json, dict) else request.json)
    return Reply(200, issue["labels"])


@route("GET", REPO + "/labels", "issues")
def list_labels(request, repo):
    return page(request, list(repo.labels.values()))


@route("POST", REPO + "/labels", "issues")
def create_label(request, repo):
    if request.json["name"] in repo.labels:
        raise Reply(422, {"message": "Validation Failed", "errors": [{"code": "already_exists"}]})
    return repo.labels.setdefault(request.json["name"], request.json)


@route("GET", f"{REPO}/issues/{NUMBER}/comments", "issues")
def list_comments(request, repo, issue):
    return page(request, repo.comments_on(issue["number"]))


@route("POST", f"{REPO}/issues/{NUMBER}/comments", "issues")
def create_comment(request, repo, issue):
    return repo.comment(issue["number"], request.json["body"], request.login)


def comment_of(repo, comment):
    return found(next((one for one in repo.comments if one["id"] == int(comment)), None))


@route("PATCH", REPO + r"/issues/comments/(?P<comment>\d+)", "issues")
def edit_comment(request, repo, comment):
    comment_of(repo, comment).update(request.json)
    return comment_of(repo, comment)


@route("DELETE", REPO + r"/issues/comments/(?P<comment>\d+)", "issues")
def delete_comment(request, repo, comment):
    repo.comments.remove(comment_of(repo, comment))
    return Reply(204)


@route("POST", REPO + r"/issues/comments/(?P<comment>\d+)/reactions", "issues")
def create_reaction(request, repo, comment):
    comment_of(repo, comment).setdefault("reactions", {})[request.json["content"]] = 1
    return request.json
