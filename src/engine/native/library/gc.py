"""`gc`, which has nothing to decide here."""


def disable() -> None:
    pass


def enable() -> None:
    pass
