"""One repository of the fake GitHub: its git objects, its issues, and what people do to them."""

import itertools
import os
import subprocess

BOT = "github-actions[bot]"
NOW = "2027-01-01T00:00:00Z"

_ids = itertools.count(1000)


class Reply(Exception):
    def __init__(self, status, body=None, headers=None):
        self.status, self.body, self.headers = status, body, headers or {}


def refusal(status, message, *details):
    errors = {"errors": [{"code": "custom", "message": detail} for detail in details]} if details else {}
    return Reply(status, {"message": message, **errors})


def user(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


class FakeRepo:
    """Issues, pull requests and comments are kept as the dictionaries that the API returns."""

    def __init__(self, hub, name, private):
        self.hub, self.name, self.private = hub, name, private
        self.path = hub.folder / f"{name}.git"
        self.url = f"{hub.api_url}/repos/{name}"
        self.html_url = f"{hub.url}/{name}"
        self.roles = {"maria": "admin", "wen": "write", "tariq": "triage", "otto": "read"}
        self.issues = {}
        """By number, pull requests included."""
        self.comments = []
        self.labels = {}
        self.statuses = {}
        self.queued = set()
        self.allows_pull_requests = True
        self.allows_drafts = True
        self.fast_forward_only = ""
        """The refs whose updates are checked. For git itself these are only "heads/"."""
        self.test_merges = set()
        self.path.mkdir(parents=True)
        self.git("init", "--bare", "--template=", "-b", "main")
        self.set_ref("heads/main", self.write_commit(self.git("mktree", input=b""), [], "Start"))

    # Git

    def run(self, *arguments, input=None, author="maria"):
        env = {
            "PATH": os.environ["PATH"],
            "GIT_DIR": str(self.path),
            "GIT_CONFIG_NOSYSTEM": "1",
            **{f"GIT_{role}_NAME": author for role in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{role}_EMAIL": "git@example.com" for role in ("AUTHOR", "COMMITTER")},
        }
        return subprocess.run(["git", *arguments], input=input, env=env, capture_output=True, check=False)

    def git(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def ref(self, name):
        """The commit of a ref such as "heads/main", or None."""
        path = self.path / "refs" / name
        return path.read_text().strip() if path.is_file() else None

    def refs(self, prefix=""):
        paths = (path for path in (self.path / "refs").rglob("*") if path.is_file())
        names = sorted(path.relative_to(self.path / "refs").as_posix() for path in paths)
        return [name for name in names if name.startswith(prefix)]

    def set_ref(self, name, sha):
        """Move a ref, or delete it (None). Open pull requests follow, as on GitHub."""
        self.git("update-ref", *((f"refs/{name}", sha) if sha else ("-d", f"refs/{name}")))
        for pull in self.pulls("open"):
            if self.head_of(pull) == name:
                pull["head"]["sha"] = sha or pull["head"]["sha"]
                if not sha or self.is_ancestor(sha, "main"):
                    pull["state"] = "closed"

    @property
    def branches(self):
        return [name.removeprefix("heads/") for name in self.refs("heads/")]

    def is_ancestor(self, older, newer):
        return self.run("merge-base", "--is-ancestor", older, newer).returncode == 0

    def read(self, path, rev="main"):
        return self.run("cat-file", "blob", f"{rev}:{path}").stdout.decode()

    def write_tree(self, base, entries):
        """`entries` are (path, mode, content); a content of None deletes."""
        self.git("read-tree", base or "--empty")
        lines = []
        for path, mode, content in entries:
            data = content.encode() if isinstance(content, str) else content
            blob = data is not None and self.git("hash-object", "-w", "--stdin", input=data)
            lines.append(f"{mode} {blob}\t{path}\0" if blob else f"0 {'0' * 40}\t{path}\0")
        self.git("update-index", "-z", "--index-info", input="".join(lines).encode())
        return self.git("write-tree")

    def write_commit(self, tree, parents, message, author="maria"):
        flags = [part for parent in parents for part in ("-p", parent)]
        return self.git("commit-tree", tree, *flags, input=message.encode(), author=author)

    def merged_tree(self, base, head):
        """None on a conflict."""
        done = self.run("merge-tree", "--write-tree", base, head)
        return done.stdout.decode().strip() if done.returncode == 0 else None

    # What people do

    def commit(self, files, branch="main", message="Edit", mode="100644"):
        with self.hub.lock:
            parent = self.ref(f"heads/{branch}") or self.ref("heads/main")
            tree = self.write_tree(parent, [(path, mode, text) for path, text in files.items()])
            self.set_ref(f"heads/{branch}", sha := self.write_commit(tree, [parent], message))
            return sha

    def clone(self, folder, *options):
        """A checkout, as a workflow would have it."""
        command = ["git", "clone", "-q", "--template=", *options, self.path.as_uri(), str(folder)]
        subprocess.run(command, check=True, capture_output=True)
        return folder

    def merge(self, number, squash=False):
        pull, base = self.issues[number], self.ref("heads/main")
        head = pull["head"]["sha"]
        tree = self.merged_tree(base, head)
        assert tree, f"#{number} conflicts"
        if squash:
            sha = self.write_commit(tree, [base], f"{pull['title']} (#{number})")
        else:
            subject = f"Merge pull request #{number} from {pull['head']['label'].replace(':', '/')}"
            sha = self.write_commit(tree, [base, head], f"{subject}\n\n{pull['title']}")
        self.dequeue(number)
        pull.update(state="closed", merged_at=NOW, merge_commit_sha=sha)
        self.set_ref("heads/main", sha)
        return sha

    def revert(self, sha):
        """Undo the newest commit of main."""
        assert sha == self.ref("heads/main")
        message = f'Revert "{self.git("log", "-1", "--format=%s", sha)}"\n\nThis reverts commit {sha}.'
        self.set_ref("heads/main", self.write_commit(f"{sha}^1^{{tree}}", [sha], message))

    def close(self, number):
        self.issues[number]["state"] = "closed"

    def enqueue(self, number):
        self.queued.add(number)
        base = self.ref("heads/main")
        self.set_ref(f"heads/gh-readonly-queue/main/pr-{number}-{base}", self.issues[number]["head"]["sha"])

    def dequeue(self, number):
        self.queued.discard(number)
        for name in self.refs(f"heads/gh-readonly-queue/main/pr-{number}-"):
            self.set_ref(name, None)

    def open_issue(self, body="", title="A run failed", login="otto", labels=()):
        number = len(self.issues) + 1
        self.issues[number] = {
            **self._post(body, login),
            "number": number,
            "title": title,
            "state": "open",
            "labels": [],
            "url": f"{self.url}/issues/{number}",
            "html_url": f"{self.html_url}/issues/{number}",
        }
        self.label(number, labels)
        return self.issues[number]

    def open_pull(self, branch, title="A change", body="", login="wen", fork=None, draft=False):
        """`fork` is the full name of the repository that holds the branch, if not this one."""
        pull = self.open_issue(body, title, login)
        source = fork or self.name
        pull.update(
            issue_url=pull["url"],
            url=f"{self.url}/pulls/{pull['number']}",
            html_url=f"{self.html_url}/pull/{pull['number']}",
            draft=draft,
            merged_at=None,
            base={"ref": "main", "sha": self.ref("heads/main"), "repo": self.json},
            head={
                "ref": branch,
                "label": f"{source.partition('/')[0]}:{branch}",
                "sha": self.ref(f"heads/{branch}") or self.ref("heads/main"),
                "repo": {"full_name": source},
            },
        )
        return pull

    def comment(self, number, body, login="maria"):
        comment = {**self._post(body, login), "issue_url": f"{self.url}/issues/{number}"}
        comment["url"] = f"{self.url}/issues/comments/{comment['id']}"
        comment["html_url"] = f"{self.html_url}/issues/{number}#issuecomment-{comment['id']}"
        self.comments.append(comment)
        return comment

    def label(self, number, names):
        labels = self.issues[number]["labels"]
        for name in names:
            label = self.labels.setdefault(name, {"name": name, "color": "ededed", "description": None})
            if label not in labels:
                labels.append(label)

    # Views

    @property
    def json(self):
        owner, _, name = self.name.partition("/")
        return {
            "name": name,
            "full_name": self.name,
            "owner": {"login": owner, "type": "Organization"},
            "private": self.private,
            "default_branch": "main",
            "url": self.url,
            "html_url": self.html_url,
        }

    def pulls(self, state="all"):
        return [one for one in self.issues.values() if "head" in one and state in ("all", one["state"])]

    def head_of(self, pull):
        """The ref of its branch, unless that is in a fork."""
        return f"heads/{pull['head']['ref']}" if pull["head"]["repo"] == {"full_name": self.name} else None

    def comments_on(self, number):
        return [one for one in self.comments if one["issue_url"].endswith(f"/{number}")]

    def event(self, action, sender="maria", **fields):
        """A webhook payload, such as `event("labeled", issue=issue, label={"name": ...})`."""
        return {"action": action, "sender": user(sender), "repository": self.json, **fields}

    def _post(self, body, login):
        is_collaborator = self.roles.get(login, "read") != "read"
        return {
            "id": next(_ids),
            "body": body,
            "user": user(login),
            "author_association": "COLLABORATOR" if is_collaborator else "NONE",
            "created_at": NOW,
            "updated_at": NOW,
        }
