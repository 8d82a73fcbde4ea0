"""The files and their headers. These tests need no browser."""

import pytest


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("/dashboard", "text/html"),
        ("/dashboard/", "text/html"),
        ("/dashboard/static/proj_123/events/evt_1?attempt=2", "text/html"),
        ("/dashboard/@static/app.js", "text/javascript"),
        ("/dashboard/@static/styles/base.css", "text/css"),
    ],
)
def test_files_need_no_key_and_carry_a_strict_policy(api, path, kind):
    response = api.http.get(path, headers={"Authorization": ""})
    assert (response.status_code, response.headers["content-type"].split(";")[0]) == (200, kind)
    rules = [rule.split() for rule in response.headers["content-security-policy"].split(";")]
    policy = {name: sources for name, *sources in rules}
    assert policy["default-src"] == policy["frame-ancestors"] == ["'none'"]
    assert policy.pop("require-trusted-types-for") == ["'script'"]
    assert {source for sources in policy.values() for source in sources} == {"'none'", "'self'"}


@pytest.mark.parametrize("name", ["missing.js", "lib", "..%2F__init__.py", "%00"])
def test_only_the_dashboards_own_files_are_served(api, name):
    assert api.http.get(f"/dashboard/@static/{name}").status_code in (400, 404)
