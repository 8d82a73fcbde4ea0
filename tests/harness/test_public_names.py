import inspect

import pytest

import arcade_harness


@pytest.mark.parametrize("name", arcade_harness.__all__)
def test_what_users_call_has_a_docstring(name):
    exported = getattr(arcade_harness, name)
    members = {
        f"{name}.{member}": value
        for member, value in inspect.getmembers(exported)
        if not member.startswith("_") and (inspect.isfunction(value) or isinstance(value, property))
    }
    undocumented = [key for key, value in (members | {name: exported}).items() if not value.__doc__]
    assert undocumented == []
