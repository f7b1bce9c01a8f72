"""When two tokens are as good as each other."""

import math
import re
import sys
from typing import Optional

from .embedded import SETTINGS

NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


def number_in(token: str) -> Optional[float]:
    return float(token) if NUMBER.fullmatch(token) and math.isfinite(float(token)) else None


def is_same_text(judges: str, other: str) -> bool:
    if judges == other or not SETTINGS["ignore_case"]:
        return judges == other
    return judges.encode().lower() == other.encode().lower()


def is_near(judges: Optional[float], other: Optional[float]) -> bool:
    if judges is None or other is None or not SETTINGS["tolerance"] or not math.isfinite(judges):
        return False
    absolute, relative = SETTINGS["tolerance"]
    allowed = max(absolute, relative * abs(judges))
    # Decimals are rounded when they are read, so 0.500001 - 0.5 is a little over 1e-6.
    slack = min(1e-15 + sys.float_info.epsilon * abs(judges), allowed / 2)
    return bool(abs(other - judges) <= allowed + slack)


def is_same_token(judges: str, other: str) -> bool:
    return is_same_text(judges, other) or is_near(number_in(judges), number_in(other))
