import pytest

from java.real_java import SHARED_UIMA, Uima


@pytest.fixture(params=["uima2", "uima3"])
def uima(request):
    with Uima(request.param) as driver:
        yield driver
        driver.kill()


@pytest.fixture
def shared_uima():
    if not SHARED_UIMA.is_dir():
        pytest.skip("cTAKES' and UIMA's sample files are not in ../shared")
    return SHARED_UIMA
