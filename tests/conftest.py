import os

import pytest
from hypothesis import settings

from tests import browser as browser_harness
from tests import engines as engines_harness

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def engines():
    if reason := engines_harness.missing():
        pytest.skip(reason)
    with engines_harness.Engines() as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    if reason := browser_harness.missing():
        pytest.skip(reason)
    with browser_harness.Browser() as running:
        yield running


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has every tool, so there a skip means that a layer of tests did not run."""
    report = yield
    if report.skipped and os.environ.get("VLMETRICS_NO_SKIPS"):
        report.outcome = "failed"
    return report
