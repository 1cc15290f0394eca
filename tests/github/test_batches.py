from tests.github.world import example, other_run


def digests(world):
    return [issue for issue in world.home.issues.values() if "head" not in issue and issue["state"] == "open"]


def test_a_batch_is_ranked_in_one_digest_and_survives_a_bad_file(world):
    logs = [example("lapse"), example("flaky"), "\0\1\2", *(other_run("defect", n) for n in range(3))]

    world.batch(logs)

    (digest,) = digests(world)
    defect, lapse = world.pulls
    assert digest["body"].index(defect["html_url"]) < digest["body"].index(lapse["html_url"])
    assert "3 of 5 runs" in defect["body"]
    assert "The steps below are from `3.jsonl`." in defect["body"]
    assert "The steps below are from `0.jsonl`." in digest["body"]
    assert "/actions/runs/1" in defect["body"]
    assert "2.jsonl" in digest["body"]


def test_the_next_batch_rewrites_the_digest_and_adds_to_the_count(world):
    world.batch([example("defect"), example("lapse")])

    world.batch([other_run("defect"), example("flaky")], run_id="2")

    (digest,) = digests(world)
    assert "Execution lapse" not in digest["body"]
    assert "2 of 4 runs" in world.pulls[0]["body"]


def test_the_jobs_of_a_matrix_add_up_and_a_repeated_one_counts_once(world):
    shards = [[example("defect"), example("lapse")], [other_run("defect")], [example("flaky")]]

    for shard in [*shards, shards[1]]:
        world.batch(shard)

    (digest,) = digests(world)
    assert "Runs judged: **4**. Findings: **2**" in digest["body"]
    assert ["2 of 4 runs" in pull["body"] for pull in world.pulls] == [True, False]
    assert "1 of 4 runs" in world.pulls[1]["body"]


def test_two_jobs_that_make_the_digest_at_once_leave_one(world):
    def rival(request):
        if str(request).endswith("POST /repos/acme/skills/issues"):
            world.repo.open_issue(request.json["body"], "Digest", request.login, request.json["labels"])

    world.github.before_request = rival
    world.batch([example("defect")])

    assert [issue["title"] for issue in digests(world)] == ["Digest"]


def test_a_batch_runs_on_an_event_of_any_shape(world, tmp_path):
    (tmp_path / "run.jsonl").write_text(example("defect"))
    event = {"action": None, "repository": None, "label": "nightly"}

    world.act("repository_dispatch", event, env={"SKILLMEND_RUNS": str(tmp_path / "run.jsonl")})

    assert len(world.pulls) == 1


def test_a_quiet_batch_opens_no_issue(world):
    result = world.batch([example("flaky")])

    assert world.repo.issues == {}
    assert "failed at step 5" in result.summary
