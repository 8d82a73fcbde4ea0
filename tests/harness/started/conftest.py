import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.harness.started.project import Project
from tests.harness.started.shops import APPS, Shop
from tests.support.programs import program
from tests.support.stores import free_port, postgresql_cluster


@pytest.fixture(scope="session")
def apps(tmp_path_factory):
    """A copy of the apps, with their Node packages."""
    program("node")
    folder = shutil.copytree(APPS, tmp_path_factory.mktemp("started") / "apps")
    install = [program("npm"), "install", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run(install, cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="session")
def postgresql():
    with postgresql_cluster() as cluster:
        yield cluster


@pytest.fixture
def shop_on(tmp_path, apps, request):
    def make(stores="", **variables):
        return Shop(
            tmp_path, apps, lambda: request.getfixturevalue("postgresql"), stores, **variables
        )

    return make


@pytest.fixture
def project():
    """It is outside pytest's temporary folder, where nothing would be taken for the user's."""
    with tempfile.TemporaryDirectory() as folder:
        yield Project(Path(folder).resolve())


@pytest.fixture(scope="session")
def bun(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bun")
    install = [
        program("npm"),
        "install",
        "--no-audit",
        "--no-fund",
        "--prefer-offline",
        "bun@1.5.0",
    ]
    subprocess.run([*install, "--prefix", folder], check=True, capture_output=True)
    return folder / "node_modules/.bin/bun"


@pytest.fixture
def users_postgresql(shop_on):
    """It has 1,000 fresh rows, and runs past the harness."""
    shop = shop_on("postgresql")
    with shop.stores_of_somebody_else():
        shop.postgresql("INSERT INTO inbox (id) SELECT 'mine' || generate_series(1, 1000)")
        yield shop


@pytest.fixture
def users_redis(shop_on):
    shop = shop_on("redis")
    with shop.stores_of_somebody_else(), shop.redis() as db:
        db.set("kept", 1)
        shop.db, shop.redis_url = db, shop.urls["REDIS_URL"]
        shop.redis_port = db.connection_pool.connection_kwargs["port"]
        yield shop


@pytest.fixture
def on_free_ports():
    """Rewrites the ports of an example, the same way each time."""
    ports = {}
    return lambda text: re.sub(
        r"\b(80[07]|547|637)\d\b", lambda port: ports.setdefault(port[0], str(free_port())), text
    )
