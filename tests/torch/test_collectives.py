import collective_checks
import message_checks
import pytest
from ranks import DEVICES

CHECKS = collective_checks.CHECKS + message_checks.CHECKS


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
@pytest.mark.parametrize("device", DEVICES)
def test_on_three_ranks(on_ranks, check, device):
    on_ranks(3, check, device)
