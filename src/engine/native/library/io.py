"""Files in memory."""

from typing import Any

from .binary import as_bytes, text_of
from .streams import IOBase as IOBase


class _MemoryFile(IOBase):
    def _take(self: Any, end: int) -> Any:
        taken = self._text[self._position : end]
        self._position += len(taken)
        return self._outward(taken)

    def read(self: Any, size: Any = -1) -> Any:
        return self._take(len(self._text) if size is None or size < 0 else self._position + size)

    def readline(self: Any) -> Any:
        return self._take(self._text.find("\n", self._position) + 1 or len(self._text))

    def write(self: Any, data: Any) -> Any:
        text, start = self._inward(data), self._position
        if start == len(self._text):
            self._text += text
        elif text:
            self._text = (
                self._text[:start].ljust(start, "\0") + text + self._text[start + len(text) :]
            )
        self._position += len(text)
        return len(text)

    def getvalue(self: Any) -> Any:
        return self._outward(self._text)

    def tell(self: Any) -> Any:
        return self._position

    def seek(self: Any, offset: Any, whence: Any = 0) -> Any:
        assert offset >= 0 and (whence == 0 or whence <= 2 and not offset), "this `seek` is rare"
        self._position = (offset, self._position, len(self._text))[whence]
        return self._position

    def truncate(self: Any, size: Any = None) -> Any:
        kept = self._position if size is None else size
        self._text = self._text[:kept]
        return kept


class StringIO(_MemoryFile):
    def __init__(self: Any, initial_value: Any = "") -> None:
        self._text, self._position = initial_value + "", 0

    def _inward(self: Any, text: Any) -> Any:
        return text + ""

    def _outward(self: Any, text: Any) -> Any:
        return text


class BytesIO(_MemoryFile):
    def __init__(self: Any, initial_bytes: Any = b"") -> None:
        self._text, self._position = text_of(initial_bytes), 0

    def _inward(self: Any, data: Any) -> Any:
        return text_of(data)

    def _outward(self: Any, text: Any) -> Any:
        return as_bytes(text)
