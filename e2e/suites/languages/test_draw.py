"""What a cluster makes of a sketch."""

import pytest

from support.namespace import Namespace

SKETCH = """\
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: idea}
spec:
  steps:
    - {kind: input, label: Pumps}
    - {kind: filter, label: Too hot}
    - {name: alerts, element: log}
"""


def test_a_sketch_is_refused_with_what_it_lacks(namespace: Namespace) -> None:
    with pytest.raises(AssertionError, match="step `Too hot`: it is only a sketch of a filter step, with no `element`"):
        namespace.apply(SKETCH)
    assert not namespace.find("pipelines")
