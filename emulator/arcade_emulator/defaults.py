"""What a server has when nothing is set. Importing this loads nothing else."""

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 9099
DEFAULT_ORG_ID = "org_123"
DEFAULT_PROJECT_ID = "proj_123"
DEFAULT_API_KEY = "arc_local_emulator"


def client_variables(origin: str, api_key: str, org_id: str, project_id: str) -> dict[str, str]:
    """The environment that points Arcade's clients, and the guide's commands, at a server."""
    return {
        "ARCADE_API_ORIGIN": origin,
        "ARCADE_BASE_URL": origin,
        "ARCADE_API_KEY": api_key,
        "ARCADE_ORG_ID": org_id,
        "ARCADE_PROJECT_ID": project_id,
    }
