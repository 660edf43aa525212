from contextlib import ExitStack

import pytest

from .chart import render


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("deploy")


@pytest.fixture(scope="module")
def stack():
    """Ends a module's processes with it."""
    with ExitStack() as it:
        yield it


@pytest.fixture(scope="session")
def production():
    return render("production")


@pytest.fixture(scope="session")
def trial():
    return render("trial")


@pytest.fixture(scope="session", autouse=True)
def without_proxies():
    """Every server here is on loopback."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        yield
