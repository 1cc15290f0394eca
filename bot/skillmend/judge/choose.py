"""From the user's options to a judge."""

from skillmend.judge.case import Judge


def choose_judge(model: str | None, command: str | None = None, base_url: str | None = None) -> Judge:
    """The built-in judge, unless a model or a command is named."""
    if command or base_url or model not in (None, "", "builtin"):
        from skillmend.judge.model.backends import choose_model
        from skillmend.judge.model.judge import ModelJudge

        return ModelJudge(choose_model(model, command, base_url))

    from skillmend.judge.builtin import BuiltinJudge

    return BuiltinJudge()
