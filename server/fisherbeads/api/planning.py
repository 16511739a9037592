"""Planning a study: recovery and power for a step's own design, as frames or as report sections."""

from fisherbeads.api.power import power, power_sections
from fisherbeads.api.recovery import recover, recovery_sections

__all__ = ["power", "power_sections", "recover", "recovery_sections"]
