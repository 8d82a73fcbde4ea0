"""macOS and Windows, by imitation: Python is told that it runs there, and loses what they lack."""

# Other people's modules are loaded first, since they would look for the real system's libraries.
PRELUDE = """
import sys
if "arcade_harness" in sys.orig_argv:
    import asyncio, ctypes, multiprocessing, os, signal, subprocess, uuid, zoneinfo
    import aiohttp.web, click, psutil, pytest, time_machine, uvloop
"""
IMITATIONS = {
    "windows": """
    class LoopOfWindows(asyncio.SelectorEventLoop):
        def add_reader(self, *arguments):
            raise NotImplementedError
        add_writer = remove_reader = remove_writer = add_signal_handler = add_reader

    asyncio.events.new_event_loop = LoopOfWindows
    del os.geteuid, os.getsid, os.killpg, os.waitid, os.sysconf, os.tcgetpgrp
    del signal.SIGHUP, signal.SIGKILL, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2
    sys.modules.update(dict.fromkeys(["uvloop", "fcntl", "pwd"]))
    sys.platform = "win32"
""",
    "macos": """
    def for_root_only(*arguments):
        raise psutil.AccessDenied

    psutil.net_connections = for_root_only
    del os.waitid
    sys.platform = "darwin"
""",
}


def imitate(system, folder):
    """Returns the variables under which the command believes that it runs on that system."""
    (folder / "sitecustomize.py").write_text(PRELUDE + IMITATIONS[system])
    return {"PYTHONPATH": str(folder)}
