name: A skill led an agent wrong
description: Report a run in which a skill was wrong, incomplete or not followed.
# No `labels`: a form sets them for anyone, and starting skillmend is a maintainer's decision.
body:
  - type: markdown
    attributes:
      value: |
        **In a public repository, a file is public as soon as you drop it here**, before you submit.
        Logs often hold secrets. `skillmend report --last` redacts a run on your machine and files this issue for you.

        A maintainer starts skillmend with the label `skillmend:failed` or `skillmend:succeeded`.
  - type: input
    id: skill
    attributes:
      label: Skill
      description: Its name, or several with commas between them. Leave it empty if the log shows it.
      placeholder: release
  - type: dropdown
    id: outcome
    attributes:
      label: Outcome
      options:
        - The run failed
        - The run succeeded, with a detour
      default: 0
    validations:
      required: true
  - type: textarea
    id: what-happened
    attributes:
      label: What happened
      description: What you asked for and what went wrong. Paste the command and its error in a fenced block.
    validations:
      required: true
  - type: textarea
    id: run
    attributes:
      label: Run
      description: >-
        Optional. Drop the agent's log here (GitHub refuses `.jsonl`, so zip it or add `.txt`), paste it
        in a fenced block, or link to a file or workflow artifact of this repository.
