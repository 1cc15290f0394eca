"""The part of a set-up that lives on GitHub: labels, secrets and the repository's settings."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any
from urllib.parse import quote

from skillmend.github.client import PAGE, Client, Refused, explained
from skillmend.github.issues import DIGEST_LABEL
from skillmend.github.pulls import STATUS
from skillmend.github.triggers import TRIGGER_LABELS
from skillmend.readiness import Check
from skillmend.signal import Kind
from skillmend.templates import ATTACHMENT_TOKEN_SECRET, MODEL_KEY_SECRET

LABELS = {
    TRIGGER_LABELS["failure"]: ("d73a4a", "Starts skillmend on a failed run"),
    TRIGGER_LABELS["success"]: ("0e8a16", "Starts skillmend on a run that succeeded"),
    Kind.SKILL_DEFECT.label: ("d93f0b", "Corrects a rule that was followed and is wrong"),
    Kind.EXECUTION_LAPSE.label: ("fbca04", "Reminds of a correct rule that was not followed"),
    Kind.DISCOVERY.label: ("1d76db", "Adds a rule for a situation that none covers"),
    Kind.OPTIMIZATION.label: ("5319e7", "Improves a rule that works"),
    DIGEST_LABEL: ("c5def5", "What skillmend found in batches of runs"),
}


@explained("create the labels", "issues: write")
def create_labels(client: Client) -> list[str]:
    """Create those that are missing, and return their names."""
    missing = _missing_labels(client)
    for name in missing:
        client.repo.create_label(name, *LABELS[name])
    return missing


def _missing_labels(client: Client) -> list[str]:
    present = {label.name.lower() for label in client.repo.get_labels()}
    return [name for name in LABELS if name not in present]


class Inspection:
    """Compares a repository with what its bot workflow needs."""

    def __init__(self, client: Client, inputs: Mapping[str, str], model: str | None) -> None:
        self._client = client
        # A bad token or name fails here, once, rather than in every check.
        self._branch = quote(client.default_branch, safe="")
        self._inputs = inputs
        self._model = self._inputs.get("model") or model

    def checks(self) -> Iterator[Check]:
        """A question that this token may not ask is unknown, and the others are still asked."""
        questions: dict[str, tuple[str, str, Callable[[], Check]]] = {
            "pull-requests": ("read the Actions settings", "administration: read", self._pull_requests),
            "required-check": ("read the branch's rules", "contents: read", self._required_check),
            "labels": ("list the labels", "issues: read", self._labels),
            "model-key": ("list the secrets", "secrets: read", self._model_key),
            "attachments": ("list the secrets", "secrets: read", self._attachments),
        }
        for name, (doing, permission, question) in questions.items():
            try:
                with explained(doing, permission):
                    yield question()
            except Refused as refusal:
                yield Check(name, "unknown", refusal.cause, refusal.remedy)

    def _pull_requests(self) -> Check:
        if "token" in self._inputs or "skills-token" in self._inputs:
            return Check("pull-requests", "ok", "The workflow opens pull requests with a token of its own.")
        if self._get("actions/permissions/workflow")["can_approve_pull_request_reviews"]:
            return Check("pull-requests", "ok", "Actions may open pull requests.")
        remedy = "Allow GitHub Actions to create pull requests under Settings > Actions > General."
        return Check("pull-requests", "missing", "Actions may not open pull requests.", remedy)

    def _required_check(self) -> Check:
        protection = self._get(f"branches/{self._branch}").get("protection") or {}
        classic = protection.get("required_status_checks") or {}
        is_required = (
            STATUS in classic.get("contexts", ()) and classic.get("enforcement_level") != "off"
        ) or any(
            check["context"] == STATUS
            for rule in self._get(f"rules/branches/{self._branch}")
            if rule["type"] == "required_status_checks"
            for check in rule["parameters"]["required_status_checks"]
        )
        if is_required:
            return Check("required-check", "ok", f"`{STATUS}` is required.")
        remedy = (
            f"Add it to the required status checks of {self._client.default_branch} under Settings > Rules."
        )
        return Check("required-check", "missing", f"`{STATUS}` is not required.", remedy)

    def _labels(self) -> Check:
        if missing := ", ".join(_missing_labels(self._client)):
            return Check("labels", "missing", f"Labels are missing: {missing}.", "Run `skillmend init`.")
        return Check("labels", "ok", "The labels exist.")

    def _model_key(self) -> Check:
        if self._model in (None, "builtin"):
            return Check("model-key", "ok", "The built-in judge needs no key.")
        secret = self._secret_of("model-key") or MODEL_KEY_SECRET
        if self._has_secret("model-key"):
            return Check("model-key", "ok", f"The secret {secret} is set.")
        return Check(
            "model-key",
            # A server of one's own may need none.
            "warning" if "base-url" in self._inputs else "missing",
            f"The workflow has no key for {self._model}.",
            f"Run `gh secret set {secret}`, and pass that secret to the action as `model-key`.",
        )

    def _attachments(self) -> Check:
        if not self._client.is_private or self._has_secret("attachment-token"):
            return Check("attachments", "ok", "The workflow has what it needs to download attachments.")
        return Check(
            "attachments",
            "warning",
            "Attachments will be unreadable, because the repository is private.",
            "Send runs with `skillmend report`, or store a classic personal access token "
            f"in the secret {self._secret_of('attachment-token') or ATTACHMENT_TOKEN_SECRET}.",
        )

    def _secret_of(self, action_input: str) -> str | None:
        found = re.search(r"\bsecrets\.(\w+)", self._inputs.get(action_input, ""))
        return found[1].upper() if found else None

    def _has_secret(self, action_input: str) -> bool:
        secret = self._secret_of(action_input)
        if not secret:
            return action_input in self._inputs
        return secret == "GITHUB_TOKEN" or secret in self._secrets

    @cached_property
    def _secrets(self) -> set[str]:
        """A workflow sees at most 100 of a repository's secrets and 100 of its organisation's."""
        kinds = ["secrets"]
        if self._client.repo.owner.type == "Organization":
            kinds.append("organization-secrets")
        return {secret["name"] for kind in kinds for secret in self._get(f"actions/{kind}")["secrets"]}

    def _get(self, path: str) -> Any:
        return self._client.call("GET", path, object, per_page=PAGE)
