"""The named CT windows. The settings read this module, so it imports nothing heavy."""

from typing import NamedTuple


class Window(NamedTuple):
    """The span of Hounsfield units that runs from black to white."""

    centre: float
    width: float


CT_WINDOWS = {
    "lung": Window(-600, 1500),
    "soft-tissue": Window(40, 400),
    "bone": Window(400, 1800),
    "brain": Window(40, 80),
    "liver": Window(30, 150),
}
