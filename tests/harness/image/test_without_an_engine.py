"""What `--image` says before it needs docker or podman."""

import pytest

from tests.support.server import run_command


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check"], "needs docker or podman, and neither is on the PATH"),
        (["check", "--server", "http://127.0.0.1:9"], "leave out --server"),
        (["check", "--env-file", "missing.env"], "missing.env"),
        (["run", "lost-responce"], "did you mean `lost-response`"),
    ],
)
def test_it_exits_with_2_and_leaves_no_earlier_report(tmp_path, arguments, cause):
    (report := tmp_path / "report.xml").write_text("passed")
    options = ["--image", "shop", "--junit", report]
    done = run_command(*arguments, *options, env={"PATH": str(tmp_path)}, cwd=tmp_path)
    assert (done.returncode, cause in done.stderr, report.read_text()) == (2, True, ""), done.stderr
