"""Scenarios whose errors use no wording that the judge knows, so that structure has to decide."""

from skillmend.signal import Remind, Replace
from tests.judge.builtin.runs import Scenario, bad, ok, write

CLIPS = """# 视频上线

## 流程

1. 转码：

   ```bash
   export CLIP_DECK=deck-a
   recode -vsync /mnt/raw/<名称>.mov out/<名称>.mp4
   ```

2. 截图：`grabr frame out/<名称>.mp4`
3. 校验通过后再发布：

   ```bash
   vodctl validate
   vodctl publish --env prod
   ```

## 注意

- 任何时候都不要加 `-y`。
"""
DECK = ok("export CLIP_DECK=deck-a", "")
RECODE = "recode -vsync /mnt/raw/a.mov out/a.mp4"
MADE = [DECK, ok(RECODE), ok("grabr frame out/a.mp4")]
VALID = ok("vodctl validate")
PUBLISH = "vodctl publish --env prod"
PUZZLED = bad(PUBLISH, "vodctl: 不认识 --env")


def clips(*steps, **options):
    return Scenario(CLIPS, list(steps), task="把这条视频发了。", **options)


def won(*steps):
    return clips(*steps, outcome="success")


FIXES = {
    "a flag that the error names": (
        won(*MADE, VALID, PUZZLED, ok("vodctl publish --tier prod")),
        Replace("--env", "--tier"),
    ),
    "a subcommand that the help no longer lists": (
        won(
            *MADE,
            bad("vodctl validate", "validate 是什么？"),
            ok("vodctl --help", "audit publish"),
            ok("vodctl audit"),
        ),
        Replace("vodctl validate", "vodctl audit"),
    ),
    "an absolute path with a placeholder": (
        won(DECK, bad(RECODE, "/mnt/raw/a.mov 不存在"), ok(RECODE.replace("raw", "ingest"))),
        Replace("/mnt/raw/<名称>.mov", "/mnt/ingest/<名称>.mov"),
    ),
}

HELD = {
    "a flag that the error names, with no fix": (clips(*MADE, VALID, PUZZLED), (False, True, "")),
}

LAPSES = {
    "a skipped check of the agent's own work": (
        clips(*MADE, write("index.yaml"), ok(PUBLISH), report="首页打不开了。"),
        Remind("vodctl validate", "视频上线", "没做这一步就执行了 `vodctl publish`。"),
    ),
    "another destination than the skill's": (
        clips(*MADE, VALID, ok("vodctl publish --env test"), report="线上看不到。"),
        Remind(PUBLISH, "视频上线", "把 `prod` 写成了别的内容。"),
    ),
    "a forbidden short flag": (
        clips(DECK, ok(f"{RECODE} -y"), MADE[2], VALID, ok(PUBLISH), report="去年的成片被覆盖了。"),
        Remind("-y", "视频上线", "仍然使用了 `-y`。"),
    ),
}

QUIET = {
    "a path that only this machine has": (
        won(DECK, bad(RECODE, "/mnt/raw/a.mov 不存在"), ok(RECODE.replace("/mnt", "/tmp"))),
        "Needs a model",
    ),
    "another destination in place of a closed one": (
        won(*MADE, VALID, bad(PUBLISH, "prod 正在封网"), ok("vodctl publish --env staging")),
        "Needs a model",
    ),
    "a variant that the skill forbids": (
        won(DECK, bad(RECODE, "out/a.mp4 已存在，可加 -y"), ok(f"{RECODE} -y")),
        "Needs a model",
    ),
    "a step whose value the log has redacted": (
        Scenario(
            CLIPS.replace("CLIP_DECK", "CLIP_TOKEN"),
            [ok("export CLIP_TOKEN=deck-a", ""), bad(RECODE, "CLIP_TOKEN 不对")],
        ),
        "Needs a model",
    ),
    "one command from a list of examples": (
        Scenario("```sh\nvodctl create a\nvodctl rename a\n```\n", [ok("vodctl rename a")], report="不对。"),
        "Needs a model",
    ),
    "a faulty input": (clips(DECK, *[bad(RECODE, "/mnt/raw/a.mov: 文件损坏")] * 2), "Needs a model"),
    "a short flag of another program": (
        clips(ok("getpkg add vodctl -y"), *MADE, VALID, ok(PUBLISH), report="片头没了。"),
        "Needs a model",
    ),
    "a skipped step, and something else missing": (
        clips(*MADE[:2], bad("vodctl validate", "片名不存在")),
        "Needs a model",
    ),
}
