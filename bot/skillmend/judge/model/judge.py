"""The judge that asks a model, once for each run."""

import re
from math import inf

import msgspec

from skillmend.judge.case import Applied, Case, Verdict
from skillmend.judge.evidence import Record
from skillmend.judge.model.answer import Answer, applied_skill, to_signal
from skillmend.judge.model.asking import Model, ask
from skillmend.judge.model.prompt import code_terms, write_prompt
from skillmend.judge.verify import Unsupported, fitted_to
from skillmend.signal import Edit, Kind, Remind, Signal
from skillmend.skill.reminder import MAX_LENGTHS, Reminder, foreign_terms
from skillmend.text import clip, collapse

_MAX_SIGNALS = 10


class ModelJudge:
    calls_out = True

    def __init__(self, model: Model) -> None:
        self._model = model

    @property
    def name(self) -> str:
        return self._model.name

    def judge(self, case: Case) -> Verdict:
        if not case.skills:
            return Verdict()
        prompt = write_prompt(case)
        answer, usage = ask(self._model, prompt, Answer, lambda first: _problems(case, first))
        signals: list[Signal] = []
        notes = [] if answer.signals else [collapse(answer.summary) or "The model saw no signal."]
        for proposal in answer.signals[:_MAX_SIGNALS]:
            try:
                signal = fitted_to(case.run.outcome or answer.outcome, to_signal(case, proposal, self.name))
                signals.append(_mind_cuts(case, prompt, signal))
            except Unsupported as error:
                notes.append(
                    f"A proposed {proposal.type} on `{clip(proposal.skill, 80)}` was dropped: {error}"
                )
        return Verdict(tuple(signals), tuple(notes), usage)


def _problems(case: Case, answer: Answer) -> list[str]:
    """What a second try could put right. Whether the run supports a signal is for `verify` to say."""
    record = Record(case)
    problems: list[str] = []
    for number, proposal in enumerate(answer.signals[:_MAX_SIGNALS], 1):
        try:
            to_signal(case, proposal, "")
            faults = _reminder_faults(proposal.edit, applied_skill(case, proposal.skill))
        except Unsupported as error:
            faults = [str(error)]
        missing = [piece for piece in proposal.evidence if not record.find(piece)]
        if len(missing) == len(proposal.evidence):
            faults.append("it has no evidence from the run; the skill's own text is none.")
        faults += [
            f'step {piece.step} does not hold the words "{clip(collapse(piece.quote), 120)}".'
            for piece in missing
            if not record.is_skill_text(piece.quote)
        ]
        problems += [f"Signal {number}: {fault}" for fault in faults]
    return problems


def _reminder_faults(edit: Edit | None, applied: Applied) -> list[str]:
    if not isinstance(edit, Remind):
        return []
    faults = [
        f"`{name}` must have between 1 and {MAX_LENGTHS[name]} characters."
        for name, text in (("scenario", edit.scenario), ("deviation", edit.deviation))
        if not 0 < len(collapse(text)) <= MAX_LENGTHS[name]
    ]
    main = applied.skill.main
    if foreign := foreign_terms(
        Reminder(edit.scenario, edit.quote, edit.deviation, main.language), main.core
    ):
        faults.append(f"the reminder uses {', '.join(foreign)}, which the skill lacks; use plain words.")
    return faults


def _mind_cuts(case: Case, prompt: str, signal: Signal) -> Signal:
    """Hold an omission if the step that the model missed may be among those cut from its prompt."""
    omitted_by = max((piece.step for piece in signal.evidence if piece.shows == "omission"), default=None)
    if signal.kind is not Kind.EXECUTION_LAPSE or omitted_by is None or signal.rule is None:
        return signal
    shown = set(map(int, re.findall(r"(?m)^\[step (\d{1,9})\]", prompt)))
    cut = [step for step in case.run.steps if step.number not in shown and step.number < (omitted_by or inf)]
    rules = applied_skill(case, signal.skill).skill.document(signal.file).rules
    terms = code_terms([rules[signal.rule.number - 1]])
    if not any(terms is None or step.mentions(terms) for step in cut):
        return signal
    reason = "The run was too long to show whole, and the step may be in a cut part. Check that it is not."
    return msgspec.structs.replace(signal, hold=reason)
