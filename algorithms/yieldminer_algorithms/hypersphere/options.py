"""The settings of a hypersphere model."""

from dataclasses import dataclass

LEAST_UNITS = 10


@dataclass(frozen=True)
class SphereOptions:
    false_alarm_rate: float = 0.01
    clusters: int | None = None
    kernel_width: float | None = None
    """The RBF kernel's sigma, in units of its cluster's root-mean-square radius."""
    published: bool = False
    """No whitening, and each SVDD's own radius instead of a calibrated one."""
    seed: int = 0
