import pytest

from tests.support.lab import ONE_QUESTION
from tests.support.review import Reviewer


@pytest.fixture
def study(lab):
    return lab.add_study(steps=[ONE_QUESTION])


@pytest.fixture
def reviewer(prolific, lab, researcher):
    return Reviewer(lab, researcher)


@pytest.fixture
def reviewer_without_token(lab, researcher):
    return Reviewer(lab, researcher)
