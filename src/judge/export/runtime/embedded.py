"""In a package, the problem file and its settings stand in the place of this module."""

from typing import Any

SOURCE = ""
SETTINGS: dict[str, Any] = {}
