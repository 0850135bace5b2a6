import pytest
from ranks import Team


@pytest.fixture(scope="module")
def on_ranks():
    """on_ranks(size, function, device, ...) calls function(device, ...) on shared ranks."""
    teams = {}

    def run(size, function, device, *arguments):
        if (size, device) not in teams or not teams[size, device].processes:
            teams[size, device] = Team(size, device=device)
        return teams[size, device].run(function, device, *arguments)

    yield run
    for team in teams.values():
        team.close()
