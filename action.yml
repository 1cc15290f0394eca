name: skillmend
description: Turns failed agent runs into small pull requests against SKILL.md files, and lints such changes.
branding:
  icon: edit-3
  color: green

inputs:
  token:
    description: The token for this repository's issues, pull requests and statuses.
    default: ${{ github.token }}
  skills:
    description: The folder that holds the skills. Overrides the setting `skills`.
  model:
    description: The model that judges runs, such as `anthropic/MODEL` or `openai/MODEL`. Overrides the setting `model`.
  model-key:
    description: The model's API key.
  model-command:
    description: A command that judges in place of a model. It reads a prompt on stdin and prints the answer.
  base-url:
    description: The address of a server that is compatible with the model's API.
  attachment-token:
    description: A classic personal access token that can read a private repository's attachments.
  skills-repository:
    description: The repository that holds the skills, as `OWNER/REPO`, when it is not this one.
  skills-token:
    description: An App token or personal access token that may open pull requests in `skills-repository`.
  runs:
    description: A file, folder or archive of runs to reflect on, whatever the event.
  outcome:
    description: How the runs in `runs` ended, `failure` or `success`, where they do not say.
  job:
    description: Set it to `gate` to score a pull request's edit instead of linting it.

outputs:
  signals:
    description: The signals, as a JSON array.
    value: ${{ steps.run.outputs.signals }}
  pull-requests:
    description: The pull requests for those signals, as a JSON array.
    value: ${{ steps.run.outputs.pull-requests }}

# The workspace may hold a stranger's pull request. `-I` keeps its files off Python's path, and
# installing from the action's own folder keeps them from choosing the interpreter.
runs:
  using: composite
  steps:
    - id: install
      name: Install skillmend
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        if ! python3 -I -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
          echo "::error::skillmend needs Python 3.11 or later as python3. Add actions/setup-python before this step."
          exit 2
        fi
        python3 -I bot/install.py
      env:
        SKILLMEND_SKILLS: ${{ inputs.skills }}
        SKILLMEND_MODEL: ${{ inputs.model }}
        SKILLMEND_MODEL_COMMAND: ${{ inputs.model-command }}
        SKILLMEND_RUNS: ${{ inputs.runs }}
        SKILLMEND_JOB: ${{ inputs.job }}
    - id: run
      name: Run skillmend
      shell: bash
      run: '"$SKILLMEND_PYTHON" -I -m skillmend action'
      env:
        NoDefaultCurrentDirectoryInExePath: "1" # Or Windows would run a git.exe in the workspace.
        SKILLMEND_PYTHON: ${{ steps.install.outputs.python }}
        GITHUB_TOKEN: ${{ inputs.token }}
        SKILLMEND_SKILLS: ${{ inputs.skills }}
        SKILLMEND_MODEL: ${{ inputs.model }}
        SKILLMEND_MODEL_KEY: ${{ inputs.model-key }}
        SKILLMEND_MODEL_COMMAND: ${{ inputs.model-command }}
        SKILLMEND_BASE_URL: ${{ inputs.base-url }}
        SKILLMEND_ATTACHMENT_TOKEN: ${{ inputs.attachment-token }}
        SKILLMEND_SKILLS_REPOSITORY: ${{ inputs.skills-repository }}
        SKILLMEND_SKILLS_TOKEN: ${{ inputs.skills-token }}
        SKILLMEND_RUNS: ${{ inputs.runs }}
        SKILLMEND_OUTCOME: ${{ inputs.outcome }}
        SKILLMEND_JOB: ${{ inputs.job }}
