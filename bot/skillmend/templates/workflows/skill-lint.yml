name: skill-lint
# No path filter: a required check that is filtered out stays pending and blocks the merge.
on:
  pull_request:
    # Labels and the description declare a pull request's type.
    types: [opened, synchronize, reopened, labeled, unlabeled, edited]
  merge_group:
permissions:
  contents: read
jobs:
  skill-lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: $action

  # Scores large edits. The scorer runs the pull request's files, so this job has no write token.
  skill-gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    concurrency:
      group: skill-gate-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: $action
        with:
          job: gate
          model-key: ${{ secrets.SKILLMEND_MODEL_KEY }}
