name: skillmend
on:
  issues: {types: [labeled]}
  issue_comment: {types: [created]} # zizmor: ignore[dangerous-triggers] the action checks the sender
  push: {branches: [main]}
  pull_request: {types: [closed]}
permissions: {}
jobs:
  skillmend:
    if: >-
      github.event_name == 'push' || startsWith(github.event.label.name, 'skillmend:') ||
      startsWith(github.event.comment.body, '/skillmend') || startsWith(github.head_ref, 'skillmend/')
    runs-on: ubuntu-latest
    concurrency: skillmend-${{ github.event.comment.id || github.event.issue.number || 'upkeep' }}
    permissions: {actions: read, contents: write, issues: write, pull-requests: write, statuses: write}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      # The action comes from the default branch, so that a pull request cannot replace it.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          path: .action
          persist-credentials: false
      - uses: ./.action # zizmor: ignore[self-repository] `$/` would be the pull request's own commit
        with:
          model-key: ${{ secrets.SKILLMEND_MODEL_KEY }}
          attachment-token: ${{ secrets.SKILLMEND_ATTACHMENT_TOKEN }}
