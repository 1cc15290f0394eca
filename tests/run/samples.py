"""One run, in which `release` is loaded and its command fails, as each agent writes it."""

import json

from tests.run.logs import BODY, COMMAND, ERROR, FOLDER, SKILL, session

TASK = "Release 2.4."
PATH = f"{FOLDER}/SKILL.md"
RELATIVE = f"References are relative to {FOLDER}.\n\n"
RUN = {"command": COMMAND}
EXITED = json.dumps({"output": ERROR, "exit_code": 2})
ACTIVATED = f'<activated_skill name="release">\n<instructions>\n{BODY}</instructions>\n</activated_skill>'
CONTENT = f'<skill_content name="release">\n{BODY}\nBase directory for this skill: file://{FOLDER}\n</skill_content>'


def item(type, **payload):
    return {"type": "response_item", "payload": {"type": type, **payload}}


def codex_call(id, command, output, code=0, tool="exec_command"):
    status = f"exited with code {code}" if isinstance(code, int) else f"running with session ID {code}"
    arguments = {"cmd": command} if isinstance(command, str) else command
    return [
        item("function_call", name=tool, call_id=id, arguments=json.dumps(arguments)),
        item(
            "function_call_output",
            call_id=id,
            output=f"Wall time: 0.1 seconds\nProcess {status}\nOutput:\n{output}",
        ),
    ]


def codex_subagent(id, parent, command):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": parent}}}
    return [
        {"type": "session_meta", "payload": {"id": id, "source": source}},
        *codex_call("a", command, "ok"),
    ]


def codex_says(text):
    return item("message", role="user", content=[{"type": "input_text", "text": text}])


def executed(command, output, code):
    fields = {"command": f"/bin/bash -lc '{command}'", "aggregated_output": output, "exit_code": code}
    return {"type": "item.completed", "item": {"type": "command_execution", **fields}}


def chat_call(name, arguments, content):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return [
        {"role": "assistant", "content": None, "tool_calls": [{"id": name, "function": function}]},
        {"role": "tool", "tool_call_id": name, "content": content},
    ]


def atif_call(name, arguments, content, **extra):
    return {
        "source": "agent",
        "tool_calls": [{"tool_call_id": name, "function_name": name, "arguments": arguments}],
        "observation": {"results": [{"source_call_id": name, "content": content, "extra": extra}]},
    }


def event(type, **data):
    return {"type": type, "data": data}


def part(tool, input, output, **metadata):
    state = {"status": "completed", "input": input, "output": output, "metadata": metadata}
    return {"type": "tool", "tool": tool, "callID": "REDACTED", "state": state}


def gemini_call(id, name, args, output):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {
        "id": id,
        "type": "gemini",
        "toolCalls": [{"name": name, "args": args, "status": "success", "result": result}],
    }


def shared(name, args, output):
    command, response = (
        json.dumps({"name": name, "args": args}),
        json.dumps({"id": "x", "response": {"output": output}}),
    )
    return (
        f"## MODEL ✨\n\n**Tool Command**:\n```json\n{command}\n```\n\n---\n\n"
        f"## USER 🧑\n\n**Tool Response**:\n```json\n{response}\n```\n\n---\n\n"
    )


def pi(role, content, **fields):
    return {"type": "message", "message": {"role": role, "content": content, **fields}}


def span(start, tool, arguments, result):
    values = {"tool.name": tool, "tool.call.arguments": json.dumps(arguments), "tool.call.result": result}
    attributes = [{"key": f"gen_ai.{key}", "value": {"stringValue": value}} for key, value in values.items()]
    return {"name": f"execute_tool {tool}", "startTimeUnixNano": str(start), "attributes": attributes}


def tagged(speaker, tag, value):
    return {"from": speaker, "value": f"<{tag}>\n{json.dumps(value)}\n</{tag}>"}


STREAM = [
    {"type": "system", "subtype": "init", "session_id": "s1", "skills": ["release", "other"]},
    *(
        {"type": row["type"], "message": row["message"], "isSynthetic": row.get("isMeta")}
        for row in session()[1:]
    ),
]
ATIF = {
    "schema_version": "ATIF-v1.6",
    "session_id": "s1",
    "steps": [
        {"source": "user", "message": TASK},
        atif_call("Skill", {"skill": "tools:release"}, 'Launching skill: release\n\n[metadata] {"a": 1}'),
        {"source": "user", "message": f"Base directory for this skill: {FOLDER}\n\n{BODY}"},
        atif_call(
            "Bash", RUN, f"Exit code 2\n{ERROR}\n\n[error] tool reported failure", tool_result_is_error=True
        ),
        {"source": "agent", "message": "It failed."},
        {**atif_call("Bash", {"command": "ls"}, "copied"), "is_copied_context": True},
    ],
}
PARTS = [part("skill", {"name": "release"}, CONTENT), part("bash", RUN, ERROR, exit=2)]
GEMINI_FAILURE = f"Output: {ERROR}\nExit Code: 2\nProcess Group PGID: 7"
GEMINI = [
    {"id": "1", "type": "user", "content": [{"text": TASK}]},
    gemini_call("2", "activate_skill", {"name": "release"}, ACTIVATED),
    gemini_call("3", "run_shell_command", RUN, GEMINI_FAILURE),
]
OPENHANDS = [
    {
        "kind": "MessageEvent",
        "source": "user",
        "llm_message": {"content": [{"type": "text", "text": TASK}]},
        "activated_skills": ["release"],
        "extended_content": [{"type": "text", "text": f"<EXTRA_INFO>\n{BODY}</EXTRA_INFO>"}],
    },
    {"kind": "ActionEvent", "source": "agent", "tool_name": "terminal", "tool_call_id": "a", "action": RUN},
    {"kind": "ObservationEvent", "tool_call_id": "a", "observation": {"content": ERROR, "exit_code": 2}},
]

# Keyed by format, with a suffix where one format has several layouts.
SAMPLES = {
    "claude-code-session": session(),
    "claude-code-stream": STREAM,
    "claude-code-action": json.dumps(STREAM, indent=2, ensure_ascii=False),
    "codex-rollout": [
        {"type": "session_meta", "payload": {"id": "s1"}},
        codex_says("<environment_context>\n</environment_context>"),
        codex_says(TASK),
        *codex_call("a", f"sed -n '1,220p' {PATH}", SKILL),
        *codex_call("b", COMMAND, ERROR, 2),
    ],
    "codex-rollout early": [
        {"record_type": "state"},
        codex_says(f"<skill>\n<name>release</name>\n<path>{PATH}</path>\n{SKILL}</skill>")["payload"],
        {
            "type": "function_call",
            "name": "shell",
            "call_id": "a",
            "arguments": json.dumps({"command": ["bash", "-lc", COMMAND]}),
        },
        {
            "type": "function_call_output",
            "call_id": "a",
            "output": json.dumps({"output": ERROR, "metadata": {"exit_code": 2}}),
        },
    ],
    "codex-rollout script": [
        item(
            "custom_tool_call",
            name="exec",
            call_id="a",
            input=f'const p = "{PATH}";\nawait tools.exec_command({{cmd: `cat ${{p}}`}})',
        ),
        item(
            "custom_tool_call_output",
            call_id="a",
            output=[{"text": "Script completed\nOutput:"}, {"text": SKILL}],
        ),
        item(
            "custom_tool_call",
            name="exec",
            call_id="b",
            input=f'await tools.exec_command({{cmd: "{COMMAND}"}})',
        ),
        item("custom_tool_call_output", call_id="b", output=f"Script completed\nOutput:\n{EXITED}"),
    ],
    "codex-exec": [
        {"type": "thread.started"},
        executed(f"cat {PATH}", SKILL, 0),
        executed(COMMAND, ERROR, 2),
    ],
    "openai-chat": {
        "messages": [*chat_call("read_file", {"path": PATH}, SKILL), *chat_call("run_shell", RUN, EXITED)]
    },
    "openai-chat hermes": {
        "messages": [
            *chat_call("skill_view", {"name": "release"}, json.dumps({"success": True, "content": SKILL})),
            *chat_call("terminal", RUN, EXITED),
        ]
    },
    "anthropic-messages": json.dumps([row["message"] for row in session()]),
    "atif": ATIF,
    "atif of gemini": {
        "schema_version": "ATIF-v1.2",
        "steps": [
            atif_call("activate_skill", {"name": "release"}, ACTIVATED),
            atif_call("run_shell_command", RUN, f"Command: {COMMAND}\nDirectory: (root)\n{GEMINI_FAILURE}"),
        ],
    },
    "openai-chat hermes read": {
        "messages": [
            *chat_call("read_file", {"path": PATH}, json.dumps({"content": SKILL, "total_lines": 8})),
            *chat_call("terminal", RUN, EXITED),
        ]
    },
    "openai-chat hermes preloaded": {
        "system": f'[IMPORTANT: The user launched this CLI session with the "release" skill.]\n\n{SKILL}',
        "messages": chat_call("terminal", RUN, EXITED),
    },
    "copilot-cli": [
        event("session.start", sessionId="s1"),
        event("skill.invoked", name="release", path=PATH, content=SKILL),
        event(
            "user.message",
            content=f'<skill-context name="release">\n{BODY}</skill-context>',
            source="skill-release",
        ),
        event("tool.execution_start", toolCallId="a", toolName="bash", arguments=RUN),
        event(
            "tool.execution_complete",
            toolCallId="a",
            success=True,
            result={"content": f"{ERROR}\n<shellId: 1 completed with exit code 2>"},
        ),
    ],
    "opencode-export": {"messages": [{"info": {"role": "assistant"}, "parts": PARTS}]},
    "opencode-run": [{"type": "tool_use", "part": each} for each in PARTS],
    "gemini-cli-session": {"sessionId": "s1", "projectHash": "p", "messages": GEMINI},
    "gemini-cli-session journal": [
        {"sessionId": "s1", "projectHash": "p"},
        *GEMINI[:2],
        {"id": "3", "type": "gemini", "content": "Building."},
        {"$set": {"lastUpdated": "now"}},
        GEMINI[2],
    ],
    "gemini-cli-stream": [
        {"type": "init", "session_id": "s1"},
        {
            "type": "tool_use",
            "tool_name": "activate_skill",
            "tool_id": "a",
            "parameters": {"name": "release"},
        },
        {"type": "tool_result", "tool_id": "a", "status": "success", "output": ACTIVATED},
        {"type": "tool_use", "tool_name": "run_shell_command", "tool_id": "b", "parameters": RUN},
        {"type": "tool_result", "tool_id": "b", "status": "success", "output": GEMINI_FAILURE},
    ],
    "gemini-cli-markdown": shared("activate_skill", {"name": "release"}, ACTIVATED)
    + shared("run_shell_command", RUN, GEMINI_FAILURE),
    "pi-openclaw": [
        {"type": "session", "id": "s1"},
        pi("user", f'<skill name="release" location="{PATH}">\n{RELATIVE}{BODY}</skill>\n\n{TASK}'),
        pi("assistant", [{"type": "toolCall", "id": "a", "name": "bash", "arguments": RUN}]),
        pi("toolResult", f"{ERROR}\n\nCommand exited with code 2", toolCallId="a", isError=True),
    ],
    "pi-openclaw hidden error": [
        pi("assistant", [{"type": "toolCall", "id": "a", "name": "read", "arguments": {"path": PATH}}]),
        pi("toolResult", SKILL, toolCallId="a"),
        pi("assistant", [{"type": "toolCall", "id": "b", "name": "exec", "arguments": RUN}]),
        pi("toolResult", ERROR, toolCallId="b", isError=False, details={"exitCode": 2}),
    ],
    "openhands": OPENHANDS,
    "openhands page": {"items": OPENHANDS},
    "openhands v0": [
        {"id": 1, "source": "agent", "action": "read", "args": {"path": PATH}},
        {"id": 2, "observation": "read", "cause": 1, "content": SKILL},
        {"id": 3, "source": "agent", "action": "run", "args": RUN},
        {
            "id": 4,
            "observation": "run",
            "cause": 3,
            "content": ERROR,
            "extras": {"metadata": {"exit_code": 2}},
        },
    ],
    "mini-swe-agent": {
        "trajectory_format": "mini-swe-agent-1",
        "messages": [
            {"role": "assistant", "content": f"First:\n```bash\ncat {PATH}\n```"},
            {"role": "user", "content": f"<returncode>0</returncode>\n<output>\n{SKILL}</output>"},
            {"role": "assistant", "content": f"```bash\n{COMMAND}\n```"},
            {"role": "user", "content": f"<returncode>2</returncode>\n<output>\n{ERROR}</output>"},
        ],
    },
    "sharegpt": {
        "conversations": [
            tagged("system", "tool_call", {"name": "example", "arguments": {}}),
            {"from": "human", "value": f'[SYSTEM: The user has invoked the "release" skill.]\n\n{SKILL}'},
            tagged("gpt", "tool_call", {"name": "terminal", "arguments": RUN}),
            tagged("tool", "tool_response", {"tool_call_id": "a", "content": json.loads(EXITED)}),
        ]
    },
    "otel-genai": {
        "resourceSpans": [
            {
                "scopeSpans": [
                    {"spans": [span(10, "bash", RUN, EXITED), span(9, "get_file", {"path": PATH}, SKILL)]}
                ]
            }
        ]
    },
    "skillmend-json": {
        "applied_skills": [{"name": "release", "text": BODY}],
        "steps": [{"user": TASK}, {"command": COMMAND, "output": ERROR, "exit_code": 2}],
    },
}
