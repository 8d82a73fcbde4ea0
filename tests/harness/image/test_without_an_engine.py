"""What `--image` says before it needs docker or podman."""

import pytest

from tests.support.server import run_command


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check"], "needs docker or podman, and neither is on the PATH"),
        (["check", "--server", "http://127.0.0.1:9"], "leave out --server"),
        (["check", "--mysql", "URL"], "--mysql does not go with --image"),
        (["check", "--env-file", "missing.env"], "missing.env"),
        (["run", "lost-responce"], "did you mean `lost-response`"),
    ],
)
def test_it_exits_with_2_and_leaves_no_earlier_report(tmp_path, arguments, cause):
    (report := tmp_path / "report.xml").write_text("passed")
    options = ["--image", "shop", "--junit", report]
    done = run_command(*arguments, *options, env={"PATH": str(tmp_path)}, cwd=tmp_path)
    assert (done.returncode, cause in done.stderr, report.read_text()) == (2, True, ""), done.stderr


def test_a_docker_that_may_not_be_run_does_not_hide_podman(tmp_path):
    (tmp_path / "docker").touch()
    (tmp_path / "podman").write_text("#!/bin/sh\necho unknown image >&2; exit 1")
    (tmp_path / "podman").chmod(0o755)
    done = run_command("check", "--image", "shop", env={"PATH": str(tmp_path)})
    assert (done.returncode, "podman said: unknown image" in done.stderr) == (2, True), done.stderr


def test_a_mail_at_an_absolute_path_is_refused_with_the_cure(tmp_path):
    (mail := tmp_path / "hello.eml").write_text("Subject: Hello\n\nHi")
    steps = [
        "connect: {as: ann, user_id: ann@example.com, provider_id: google}",
        f"receive_email: {{eml: '{mail}'}}",
        "expect: {effects: 0}",
    ]
    (tmp_path / "a.arcade.yaml").write_text("\n- ".join(["steps:", *steps]))
    done = run_command("run", ".", "--image", "shop", env={"PATH": str(tmp_path)}, cwd=tmp_path)
    cause = "a.arcade.yaml:3: with --image, `eml` needs a relative path"
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
