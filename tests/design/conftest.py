import pytest

from fisherbeads.api.design import choosing


@pytest.fixture
def few_people(monkeypatch):
    sizes = {"CHOSEN_FOR": 40, "CHOSEN_FOR_MODELS": 32, "JUDGED_ON": 120, "JUDGED_ON_MODELS": 50}
    for name, size in sizes.items():
        monkeypatch.setattr(choosing, name, size)
