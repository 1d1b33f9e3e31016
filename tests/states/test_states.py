import pytest

from tests.states.runner import check_seeds

pytestmark = pytest.mark.slow

#: The last two are a carousel in place of an empty list, and a notice in place of a price.
SEEDS = [*range(40), 50454, 50701]


@pytest.fixture(scope="module")
def results():
    return {result.seed: result for result in check_seeds(SEEDS)}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_change_of_state_leaves_the_feed_and_the_requests_alone(results, seed):
    result = results[seed]
    assert all(run.verdict for run in result.runs)
    assert not result.has_failed, result.report()


def test_the_expected_output_is_that_of_a_real_crawl_without_vidas():
    results = check_seeds(SEEDS, plain=True)
    assert [result.report() for result in results if result.has_failed] == []
    assert all(run.verdict is None for result in results for run in result.runs)
    assert sum(any(run.found.items for run in result.runs) for result in results) > 35
