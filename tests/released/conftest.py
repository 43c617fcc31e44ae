import pytest

from tests.released.examples import Examples
from tests.released.workbook import unpack


@pytest.fixture(scope="session")
def shared_workbook(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbook")
    unpack(folder)
    return folder


@pytest.fixture(scope="session")
def shared_examples():
    return Examples()


@pytest.fixture
def examples(shared_examples, shared_workbook, monkeypatch):
    """For tests that change none of the workbook's results."""
    monkeypatch.chdir(shared_workbook)
    return shared_examples


@pytest.fixture
def workbook(tmp_path, monkeypatch):
    """A workbook of the test's own, as the working directory."""
    unpack(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path
