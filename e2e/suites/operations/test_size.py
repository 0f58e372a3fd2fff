"""The short form of the benchmark of the operator's size."""

import pytest

from bench.operator import EDITS, figures


@pytest.mark.alone
def test_edits_are_reconciled_among_many_pipelines_and_right_after_a_restart():
    # More than are reconciled at once.
    found = figures(40)
    assert len(found.edits) == len(found.edits_after_restart) == EDITS
    assert found.megabytes < 150
