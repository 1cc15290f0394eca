"""Showing findings, and acting on them: what `reflect` and `evolve` share."""

import click
from msgspec.structs import replace

from skillmend.cli.output import inert, print_json, styled
from skillmend.feedback import write_feedback
from skillmend.findings import Finding, Findings
from skillmend.git import Git
from skillmend.mend import decide
from skillmend.text import clip, collapse, logical_lines, plural
from skillmend.workspace import Workspace

_NOTES_SHOWN = 12
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

Deeds = dict[str, dict[str, str]]
"""By signal id, what was done with it: {"commit": sha}, for example."""


def commit_findings(workspace: Workspace, findings: Findings) -> tuple[Findings, Deeds]:
    """One commit per signal, each mended onto the one before."""
    git = Git.around(workspace.root)
    git.require_clean(
        [path for finding in findings.findings if finding.change for path in finding.change.files]
    )
    final, deeds = [], {}
    for finding in findings.findings:
        if finding.change:
            fresh = decide(workspace.tree, finding.signal, workspace.settings)
            finding = replace(fresh, also_in=finding.also_in)
        if finding.change:
            deeds[finding.signal.id] = {"commit": git.commit(finding.change)}
        final.append(finding)
    return replace(findings, findings=tuple(final)), deeds


def publish(workspace: Workspace, findings: Findings) -> tuple[Findings, Deeds]:
    """The findings come back as they were decided on GitHub, where earlier runs count too."""
    from skillmend.github.client import connect
    from skillmend.github.publish import publish_findings

    published = publish_findings(connect(), findings, workspace.settings)
    return replace(findings, findings=tuple(one.finding for one in published)), {
        one.signal.id: {"pull_request": one.url, "state": one.state, "detail": one.detail}
        for one in published
    }


def show(findings: Findings, deeds: Deeds, *, as_json: bool) -> None:
    if as_json:
        print_json(findings_json(findings, deeds))
    else:
        print_findings(findings, deeds)


def findings_json(findings: Findings, deeds: Deeds | None = None) -> dict[str, object]:
    return {
        "signals": [_signal_json(one) | (deeds or {}).get(one.signal.id, {}) for one in findings.findings],
        "notes": findings.notes,
        "errors": findings.errors,
        "runs": findings.runs,
        "usage": findings.usage,
    }


def print_findings(findings: Findings, deeds: Deeds | None = None) -> None:
    for finding in findings.findings:
        _print_finding(finding, findings.runs)
        for name, value in (deeds or {}).get(finding.signal.id, {}).items():
            _field(name.replace("_", " "), value)
        click.echo()
    if not findings.findings:
        click.echo(styled("No signal: nothing to change.", bold=True))
    for note in findings.notes[:_NOTES_SHOWN]:
        click.echo(f"note: {inert(note)}")
    if len(findings.notes) > _NOTES_SHOWN:
        click.echo(f"note: --json has {len(findings.notes) - _NOTES_SHOWN} more.")
    for error in findings.errors:
        click.echo(f"{styled('skipped:', 'yellow')} {inert(error)}")
    if (usage := findings.usage).calls:
        tokens = (
            f", {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out" if usage.input_tokens else ""
        )
        click.echo(styled(f"{plural(usage.calls, 'model call')}{tokens}.", dim=True))


def _signal_json(finding: Finding) -> dict[str, object]:
    signal = finding.signal
    return {
        "id": signal.id,
        "type": signal.kind.name,
        "status": "proposed" if finding.change else "held",
        "skill": signal.skill,
        "folder": signal.folder,
        "file": signal.file,
        "rule": signal.rule,
        "evidence": signal.evidence,
        "why": signal.why,
        "judge": signal.judge,
        "runs": len(signal.runs),
        "feedback": write_feedback(signal, finding.language),
        "also_in": finding.also_in,
        **({"diff": finding.change.diff} if finding.change else {"reason": finding.reason}),
    }


def _print_finding(finding: Finding, runs: int) -> None:
    signal = finding.signal
    status = styled("proposed", "green") if finding.change else styled("held", "yellow")
    place = f"{signal.skill}, rule {signal.rule.number}" if signal.rule else signal.skill
    line = f" ({signal.file}:{signal.rule.lines[0]})" if signal.rule else ""
    click.echo(
        f"{styled(signal.kind.name, bold=True)} {status}: {inert(place + line)} {styled(signal.id, dim=True)}"
    )
    _field(
        "rule", clip(" ⏎ ".join(filter(None, logical_lines(signal.rule.text))), 200) if signal.rule else ""
    )
    for evidence in signal.evidence:
        _field(f"step {evidence.step}" if evidence.step else "report", clip(collapse(evidence.quote), 200))
    _field("why", signal.why)
    _field("seen in", f"{len(signal.runs)} of {runs} runs" if runs > 1 else "")
    _field("also in", ", ".join(finding.also_in) + " (not edited)" if finding.also_in else "")
    _field(
        "advice",
        "The rule has a reminder already; consider rewriting it." if finding.repeats_reminder else "",
    )
    if not finding.change:
        _field("held", finding.reason)
        _field("feedback", write_feedback(signal, finding.language) if signal.runs else "")
        return
    click.echo()
    for text in finding.change.diff.removesuffix("\n").split("\n"):
        click.echo(styled(text.removesuffix("\r"), _DIFF_COLOURS.get(text[:1])))


def _field(name: str, value: str) -> None:
    if value:
        click.echo(f"  {styled(name.ljust(8), dim=True)} {inert(value)}")
