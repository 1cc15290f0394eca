"""More scenarios, with the commands and the error wording of well-known tools."""

from skillmend.signal import Remind, Replace
from tests.judge.builtin.runs import Scenario, bad, ok, write

WEB = """# Dashboard

## Release

### Step 1: Generate the client

```console
$ npm run codegen
wrote 12 files
```

### Step 2: Test

Run from the repository root:

```sh
NODE_PATH=lib npm test -- --coverage
```

### Step 3: Build and push the image

```sh
docker build -f deploy/Dockerfile \\
  -t dash:${TAG} .
docker push dash:${TAG}
```

### Step 4: Roll out

```sh
kubectl -n dash apply -f k8s/prod.yaml
kubectl -n dash rollout status deploy/dash --timeout=20s
```

### Step 5: Tag

```sh
./scripts/tag.sh <version>
git push origin main --tags
```

## Notes

- If you changed anything under `locales/`, run `npm run i18n` before building.
- **Never** run `kubectl delete` here.
- Never use `git push` for a feature branch.

## Usage figures

```python
frame.to_csv(path, line_terminator="\\n")
```
"""
GENERATED = ok("npm run codegen")
TEST = "NODE_PATH=lib npm test -- --coverage"
TESTED = ok(TEST, "Tests: 0 failed, 40 passed")
BUILD = "docker build -f deploy/Dockerfile -t dash:1.2 ."
BUILT = [GENERATED, TESTED, ok(BUILD)]
PUSHED = [*BUILT, ok("docker push dash:1.2")]
APPLY = "kubectl -n dash apply -f k8s/prod.yaml"
WATCH = "kubectl -n dash rollout status deploy/dash --timeout=20s"
LIVE = [*PUSHED, ok(APPLY), ok(WATCH)]
TAGGED = [*LIVE, ok("./scripts/tag.sh 1.2")]
PUSH = "git push origin main --tags"
RETIRED = bad(APPLY, 'namespace "dash" was retired')
SLOW = bad(WATCH, "error: timed out waiting for the condition")
RED = bad(TEST, "FAIL a.test.ts\n  expected 3, received 4\nTests: 1 failed")
NO_MODULE = "Error: Cannot find module 'charts'"
OLD_CODE = bad(
    "python - <<EOF\ndf.to_csv(path, line_terminator='\\n')\nEOF",
    "TypeError: to_csv() got an unexpected keyword argument 'line_terminator'",
)


def web(*steps, **options):
    return Scenario(WEB, list(steps), **options)


def won(*steps, **options):
    return web(*steps, outcome="success", **options)


FIXES = {
    "a refusal that a long usage text follows": (
        won(
            *PUSHED,
            bad(APPLY, "flag provided but not defined: -n" + "\n  -x  an option" * 6),
            ok(APPLY.replace("-n", "--space")),
        ),
        Replace("kubectl -n", "kubectl --space"),
    ),
    "a renamed task, found in a listing": (
        won(
            bad("npm run codegen", 'npm error Missing script: "codegen"'),
            ok("npm run", "gen:api\ntest"),
            ok("npm run gen:api"),
        ),
        Replace("npm run codegen", "npm run gen:api"),
    ),
    "a moved file on a continued line": (
        won(
            GENERATED,
            TESTED,
            bad(BUILD, "ERROR: failed to solve: open Dockerfile: no such file or directory"),
            ok(BUILD.replace("deploy/", "docker/")),
        ),
        Replace("deploy/Dockerfile", "docker/Dockerfile"),
    ),
    "a moved script": (
        won(
            *LIVE,
            bad("./scripts/tag.sh 1.2", "bash: ./scripts/tag.sh: No such file or directory", 127),
            ok("./tools/tag.sh 1.2"),
        ),
        Replace("./scripts/tag.sh", "./tools/tag.sh"),
    ),
    "a wrong search path": (
        won(GENERATED, bad(TEST, NO_MODULE), ok("ls", "src"), ok(TEST.replace("lib", "src"))),
        Replace("NODE_PATH=lib", "NODE_PATH=src"),
    ),
    "a value that the error names, and a listing with its successor": (
        won(*PUSHED, RETIRED, ok("kubectl get namespaces", "board"), ok(APPLY.replace("dash", "board"))),
        Replace("-n dash", "-n board"),
    ),
    "a subcommand that is now needed": (
        won(*BUILT, bad("docker push dash:1.2", "unknown command 'push'"), ok("docker image push dash:1.2")),
        Replace("docker push dash:${TAG}", "docker image push dash:${TAG}"),
    ),
    "a time limit in a flag": (
        won(*PUSHED, ok(APPLY), SLOW, SLOW, ok(WATCH.replace("20s", "120s"))),
        Replace("--timeout=20s", "--timeout=120s"),
    ),
    "an outdated snippet": (
        won(OLD_CODE, ok("python - <<EOF\ndf.to_csv(path, lineterminator='\\n')\nEOF")),
        Replace('path, line_terminator="', 'path, lineterminator="'),
    ),
}

HELD = {
    "an outdated snippet that was not mended": (web(OLD_CODE), (False, False, "")),
    "a search path that finds nothing": (web(GENERATED, bad(TEST, NO_MODULE)), (False, True, "")),
    "upkeep that the error asked for": (
        won(*TAGGED, bad(PUSH, "hint: use 'git pull' before pushing"), ok("git pull --rebase"), ok(PUSH)),
        (True, True, ""),
    ),
    "a flag that only the user's old tool refuses": (
        won(
            *PUSHED,
            ok(APPLY),
            bad(WATCH, "error: unknown flag: --timeout"),
            ok(WATCH.removesuffix(" --timeout=20s")),
            task="Release 1.2. I am on my old laptop.",
        ),
        (True, True, ""),
    ),
    "a bundled script that the agent had to mend": (
        won(
            *LIVE,
            bad("./scripts/tag.sh 1.2", "not a repository"),
            write("scripts/tag.sh"),
            ok("./scripts/tag.sh 1.2"),
            files={"scripts/tag.sh": ""},
        ),
        (False, False, "scripts/tag.sh"),
    ),
}

LAPSES = {
    "a skipped line of a block": (
        web(*BUILT, ok(APPLY), bad(WATCH, "error: manifest for dash:1.2 not found")),
        Remind("docker push dash:${TAG}", "Release", "Running `kubectl` without it."),
    ),
    "a conditional step whose files were changed": (
        web(write("locales/de.json"), *TAGGED, ok(PUSH), report="The German strings are still the old ones."),
        Remind("npm run i18n", "Dashboard", "Running `docker build` without it."),
    ),
    "a dropped flag that only the report shows": (
        web(*TAGGED, ok("git push origin main"), report="The 1.2 tag is not on the server."),
        Remind(PUSH, "Release", "Leaving out `--tags`."),
    ),
    "a run from the wrong folder": (
        web(GENERATED, bad(f"cd test && {TEST}", NO_MODULE)),
        Remind(TEST, "Release", "Running it from another folder."),
    ),
    "a forbidden subcommand behind other flags": (
        web(*PUSHED, ok("kubectl -n dash delete deploy dash"), ok(APPLY), report="We were down for an hour."),
        Remind("kubectl delete", "Dashboard", "Using `kubectl delete` anyway."),
    ),
}

QUIET = {
    "an added flag that nothing points to": (
        won(
            *BUILT,
            bad("docker push dash:1.2", "blob upload broke off"),
            ok("docker push --all-tags dash:1.2"),
        ),
        "Needs a model",
    ),
    "a value that the error names, and a guess at another": (
        won(*PUSHED, RETIRED, ok(APPLY.replace("dash", "board"))),
        "Needs a model",
    ),
    "the agent's own bug, beside a skipped step": (web(write("src/a.ts"), RED), "Needs a model"),
    "a flaky test that passes with another flag": (
        won(GENERATED, RED, ok("npm test -- --help", "--runInBand"), ok(f"{TEST} --runInBand")),
        "Needs a model",
    ),
    "a setting of the user's own machine": (
        won(
            *PUSHED,
            bad(APPLY, "error: no configuration has been provided"),
            ok("kubectl config get-contexts", "ann-laptop"),
            ok(f"{APPLY} --context ann-laptop"),
        ),
        "Needs a model",
    ),
    "another file in place of a faulty one": (
        won(
            *PUSHED,
            bad(APPLY, 'error: k8s/prod.yaml: missing required field "spec"'),
            ok("ls k8s", "prod.yaml\nstaging.yaml"),
            ok(APPLY.replace("prod", "staging")),
        ),
        "Needs a model",
    ),
    "a look around between two tries": (
        won(
            *TAGGED, bad(PUSH, "error: tag not found on origin"), ok("git ls-remote --tags origin"), ok(PUSH)
        ),
        "Noise",
    ),
    "a library that the machine lacks": (web(bad("npm run codegen", NO_MODULE)), "Noise"),
    "a prescribed command that prose forbids elsewhere": (
        web(*TAGGED, ok(PUSH), report="A branch is gone after the push."),
        "Needs a model",
    ),
    "a typo put right in a run that failed for another reason": (
        web(*PUSHED, bad(APPLY.replace("prod", "prdo"), "k8s/prdo.yaml does not exist"), *LIVE[-2:]),
        "No lapse",
    ),
}
