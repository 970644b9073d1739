from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture
def shared_data(monkeypatch):
    """Other people's data, in shared/data beside the repository. It is also $HOMONYMLAB_DATA for the test."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    monkeypatch.setenv("HOMONYMLAB_DATA", str(SHARED_DATA))
    return SHARED_DATA


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Gives the path of one of the models in tests/saved_models.py, each trained once."""
    from tests import saved_models

    folder = tmp_path_factory.mktemp("models")
    return lambda name: saved_models.save(folder, name)
