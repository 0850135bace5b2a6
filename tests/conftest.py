"""For all that pytest runs."""


def pytest_terminal_summary(terminalreporter):
    """Gives the reasons for skips in the form that `make test` collects."""
    reasons = {report.longrepr[2] for report in terminalreporter.stats.get("skipped", [])}
    for reason in sorted(reasons):
        terminalreporter.write_line(reason)
