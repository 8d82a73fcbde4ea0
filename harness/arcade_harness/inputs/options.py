"""Each setting that is both a flag of the command and a keyword of `Target`."""

from typing import Literal, NamedTuple

Value = Literal["text", "texts", "flag", "count", "duration", "variables", "special"]
"""How the command reads it. A special one has flags of its own, which give it a function."""


class Option(NamedTuple):
    flag: str
    value: Value
    placeholder: str
    help: str


STORE_OPTIONS = {
    "postgres": Option(
        "--postgres", "texts", "VAR", "Start an empty PostgreSQL, and put its URL in this variable."
    ),
    "mysql": Option(
        "--mysql", "texts", "VAR", "Start an empty MySQL, and put its URL in this variable."
    ),
    "redis": Option(
        "--redis", "texts", "VAR", "Start an empty Redis, and put its URL in this variable."
    ),
}
PROCESS_OPTIONS = {
    "start": Option(
        "--start",
        "texts",
        "CMD",
        "A shell command that runs part of the app, on our clock. It may be killed and restarted.",
    ),
    **STORE_OPTIONS,
    "services": Option(
        "--service", "texts", "CMD", "A shell command that runs another store, on our clock."
    ),
    "stores": Option(
        "--store",
        "texts",
        "VAR",
        "A variable that holds a store's URL. Only Go programs and macOS need this.",
    ),
    "throwaway": Option(
        "--throwaway",
        "texts",
        "NAME",
        "A store whose data may be lost: a host:port, a path, or a variable that is set here.",
    ),
    "real_time": Option(
        "--real-time",
        "flag",
        "",
        "Start the app on the machine's time, with your own stores and files.",
    ),
    "setup": Option(
        "--setup-cmd", "texts", "CMD", "Run once when the stores answer, as for migrations."
    ),
    "cleanup": Option(
        "--cleanup-cmd", "texts", "CMD", "The app's periodic job, run after each jump of the clock."
    ),
    "env": Option(
        "--env",
        "variables",
        "NAME=VALUE",
        "A variable for every command. Its value may use ${TMPDIR}, ${VAR} and ${VAR.host}.",
    ),
    "env_file": Option(
        "--env-file", "texts", "FILE", "A .env file for every command. What is set here wins."
    ),
    "allowed_hosts": Option(
        "--allow-host", "texts", "HOST", "A host beyond loopback that the app may reach."
    ),
    "start_timeout": Option(
        "--start-timeout",
        "duration",
        "DURATION",
        "How long a command may take to listen, or a job to end: 60s.",
    ),
}
GRADING_OPTIONS = {
    "event_type": Option(
        "--event-type",
        "text",
        "TYPE",
        "A type that it handles; by default, its subscription's first.",
    ),
    "effects_sql": Option(
        "--effects-sql",
        "texts",
        "QUERY",
        "A query that gives a row for each effect, or a count.",
    ),
    "prepare_sql": Option(
        "--prepare-sql", "texts", "SQL", "Makes what an event refers to, with that event's marks."
    ),
    "prepare": Option("--prepare-cmd", "texts", "CMD", "A shell command that does the same."),
    "state_sql": Option(
        "--state-sql", "text", "QUERY", "A query that shows the receiver's view of an account."
    ),
    "sql_store": Option(
        "--sql-store",
        "text",
        "NAME",
        "Where those queries run, if the app has two stores: a URL's variable, or a SQLite file.",
    ),
    "effects_tool": Option(
        "--effects-tool", "texts", "NAME", "A tool whose calls are the effects."
    ),
    "effects_wait": Option(
        "--effects-wait", "duration", "DURATION", "How long an effect may take to show: 2s."
    ),
    "effects_per_event": Option(
        "--effects-per-event", "count", "N", "How many effects one event has in each source: 1."
    ),
    "at_most_once": Option(
        "--at-most-once",
        "flag",
        "",
        "The app records a call before it makes it, and would rather lose than repeat it.",
    ),
    "waive": Option(
        "--waive", "texts", "PROBE", "Let a strict check pass if this probe is not checked."
    ),
    "debugger": Option(
        "--debugger",
        "duration",
        "DURATION",
        "For how long a debugger may pause the app or its worker at a time.",
    ),
    "skip": Option("--skip", "texts", "PROBE", "Do not run this probe at all."),
}
CHECK_OPTIONS = {
    "only": Option(
        "--only", "texts", "PROBE", "Run just this probe, after those that it rests on."
    ),
    "fail_on_warning": Option(
        "--fail-on-warning",
        "texts",
        "PROBE",
        "Fail if this probe warns, or with `all` if any does.",
    ),
    "at": Option("--at", "text", "TEXT", "Break only the steps that have this text in them."),
}
OPTIONS = {
    **PROCESS_OPTIONS,
    **GRADING_OPTIONS,
    **CHECK_OPTIONS,
    "effects": Option(
        "--effects-sql, --effects-cmd or --effects-url",
        "special",
        "",
        "Returns an item for each effect, or their count. A tool stands for its calls.",
    ),
    "break_handler": Option(
        "--break-cmd and --mend-cmd",
        "special",
        "",
        "Returns a context manager, inside which the handler fails.",
    ),
    "state": Option(
        "--state-sql or --state-cmd",
        "special",
        "",
        "Returns text that shows the receiver's view of an account.",
    ),
}
