import pytest

from tests.skills import evolved, held


def second_rule_after(first, second, old, new):
    return evolved(f"{first}\n\n{second}\n", f"fix: rule 1 '{old}' → {new}").split("\n\n", 1)[1].rstrip("\n")


@pytest.mark.parametrize(
    ("first", "second", "old", "new"),
    [
        ("Run `ship push --env a`.", "```\nsudo ./ship push \\\n  --env b\n```", "--env", "--target"),
        ("Run `ship --env a`.", "Always pass `--env`.", "--env", "--target"),
        ("Always pass `--env`.", "Run `ship --env a`.", "`--env`", "`--target`"),
        ("Always pass --env.", "Run `ship --env a`.", "--env", "--target"),
        ("Run `python a.py --env a`.", "Run `uv run a.py in.csv --env b`.", "--env", "--target"),
        ("Run `scripts/a.py`.", "Run `./scripts/a.py`.", "scripts/a.py", "bin/a.py"),
        ("Run `scripts/a.py`.", "Run `${CLAUDE_SKILL_DIR}/scripts/a.py`.", "scripts/a.py", "bin/a.py"),
        ("Call /review.", "Then call `/review` again.", "/review", "/check"),
        ("Call `/old/list`.", "Call `/old/get`.", "/old", "/new"),
        ("Install kit 1.2.3.", "Pin v1.2.3 of kit.", "1.2.3", "1.3.0"),
        ("Build on Node 18.", "CI has Node 18 too.", "Node 18", "Node 20"),
        ("Keep uploads under 10 MB.", "| Limit |\n|-|\n| Upload: 10 MB |", "10 MB", "25 MB"),
        ("The timeout is 30s.", "It times out after 30s.", "30s", "60s"),
        ("超时为30秒。", "部署超时30秒后重试。", "30秒", "60秒"),
        ("Deploy to the staging cluster.", "Watch the staging cluster.", "staging cluster", "test cluster"),
        ("Run `npm test`.", "```\nnpm test -- --watch\n```", "npm test", "npm run check"),
        ("Open `my-queue`.", "Drain `my-queue`.", "my-queue", "our-queue"),
    ],
)
def test_a_repeated_fact_is_corrected(first, second, old, new):
    assert second_rule_after(first, second, old, new) == second.replace(old, new)


@pytest.mark.parametrize(
    ("first", "second", "old", "new"),
    [
        ("Run `git push --force`.", "Run `git clean --force`.", "--force", "--mirror"),
        ("Run `python a.py --env a`.", "Run `python b.py --env b`.", "--env", "--target"),
        ("Run `ship --env a`.", "Run `ship x | tee --env`.", "--env", "--target"),
        ("Run `ship --env a`.", "Pass `--env`.\n\nRun `docker --env b`.", "--env", "--target"),
        ("Run `scripts/a.py`.", "Run `../scripts/a.py` or `$OTHER/scripts/a.py`.", "scripts/a.py", "b/a.py"),
        ("Run `scripts/a.py`.", "Run `./scripts/a.py`.", "scripts/a.py", "/opt/b.py"),
        ("Lint before `a.py` runs.", "Lint less before `a.py` runs.", "before `a.py`", "after `a.py`"),
        ("Call /review.", "GET /review/1", "/review", "/check"),
        ("Install kit 1.2.3.", "Install other 1.2.3.", "1.2.3", "1.3.0"),
        ("The timeout is 30 seconds.", "Sleep 30 seconds between polls.", "30 seconds", "60 seconds"),
        ("Wait 30 seconds for DNS.", "Wait 30 seconds for the build.", "Wait 30 seconds", "Wait 60 seconds"),
        ("```\nadd pkg kit 1.2.3\n```", "```\nadd pkg other 1.2.3\n```", "1.2.3", "1.3.0"),
        ("The delay is 500 ms.", "The longest delay is 1,500 ms.", "500 ms", "900 ms"),
        ("超时为30秒。", "睡眠30秒。", "30秒", "60秒"),
        ("Run `npm test`.", "Run `npm test:e2e`.", "npm test", "npm run check"),
        ("Run `make all`.", "Then make all the changes.", "make all", "make dist"),
        ("You must not push.", "You must not delete tags.", "must not", "may"),
        (
            "Test before you commit.",
            "Test logins before you commit.",
            "before you commit",
            "after you commit",
        ),
        ("提交之前先跑测试。", "提交之前清空缓存。", "提交之前", "提交之后"),
        ("Mount the disk read-only.", "Tokens are read-only.", "read-only", "read-write"),
        ("Run `a/old`.", "| Don't | Do |\n|-|-|\n| `a/old` | Ask. |", "a/old", "a/new"),
    ],
)
def test_a_look_alike_is_left(first, second, old, new):
    assert second_rule_after(first, second, old, new) == second


def test_each_place_in_a_rule_is_judged_on_its_own():
    block = "```\nship --env a | docker --env b\n```"
    fixed = second_rule_after("Run `ship --env a`.", block, "--env", "--target")
    assert fixed == block.replace("--env", "--target", 1)
    assert "2 times" in held(block, "fix: rule 1 '--env' → --target")
