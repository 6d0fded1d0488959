"""Bring a ranker's logits to the scale of the default English one, so that one threshold fits."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Calibration:
    slope: float = 1.0
    offset: float = 0.0

    def apply(self, logit: float) -> float:
        return self.slope * logit + self.offset


# tests/benchmarks/calibration.py fits these.
_FITTED = {"mmarco-mMiniLMv2-L12-H384-v1": Calibration(slope=1.78, offset=1.74)}


def calibration_of(name: str) -> Calibration:
    """`name` is the last part of a hub name or a folder. An unknown model keeps its logits."""
    return _FITTED.get(name, Calibration())
