"""A second implementation of Vega-Lite's transforms, to read the numbers out of a spec.

It sees only the emitted JSON, and raises NotImplementedError rather than guess. Where engines
differ it follows Vega-Lite 5.23 on Vega 5.33, in UTC.
"""

from .views import evaluate

__all__ = ["evaluate"]
