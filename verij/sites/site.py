"""What AdaptiveFlow's three files say. Units are metres, seconds and tonnes."""

from decimal import Decimal
from enum import Enum

from verij.errors import Position
from verij.frozen import frozen


class Kind(Enum):
    """Named as in verij.sites.Place.Kind."""

    PARKING = "parking"
    CHARGING = "charging"
    LOADING = "loading"
    UNLOADING = "unloading"
    LOADING_UNLOADING = "loading/unloading"


class Policy(Enum):
    WAITING = 1
    BYPASSING = 2
    REROUTING = 3
    FIXED_ROUTES = 4


@frozen
class Segment:
    id: str
    x: int  # the row, from north to south
    y: int  # the column, from west to east
    is_available: bool
    capacity: int
    length: Decimal
    speed: Decimal
    exits: list[Segment]  # available ones, from an available one


Way = tuple[Segment, ...]


@frozen
class Place:
    id: str
    kind: Kind
    segment: Segment
    seconds: Decimal  # of loading or charging


@frozen
class Machine:
    id: str
    type: str
    leaving_time: Decimal
    fuel_capacity: Decimal
    fuel_consumption: Decimal
    speed: Decimal
    emission: Decimal
    capacity: Decimal
    unload_time: Decimal
    start: Place
    tasks: list[Place]
    tasks_at: Position

    @property
    def trips(self) -> list[tuple[Place, Place]]:
        return list(zip([self.start, *self.tasks], self.tasks, strict=False))


@frozen
class Obstacles:
    occurrences: int
    number: int
    max_time: Decimal
    max_duration: Decimal


@frozen
class System:
    policy: Policy
    resending_period: Decimal
    safe_distance: Decimal
    battery_limit: Decimal
    max_attempts: int
    obstacles: Obstacles | None


@frozen
class Site:
    segments: list[Segment]
    places: list[Place]
    fixed_routes: dict[tuple[Place, Place], Way]
    system: System
    machines: list[Machine]
