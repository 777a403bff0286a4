"""A file's bytes, unpacked, and its text as UTF-8."""

import codecs
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from pydr.tables.errors import TableError, unreadable

log = logging.getLogger(__name__)

BLOCK_BYTES = 1 << 21
LONGEST_LINE = 1 << 24
# No Western word has four accents in a row.
_OTHER_SCRIPT = re.compile(rb"([\x80-\xff])(?!\1{3})[\x80-\xff]{3}")


class Source:
    def __init__(self, path: Path, name: str, encoding: str | None):
        self.path, self.name, self.encoding = path, name, encoding
        #: Each opens what the one before it gives.
        self.layers: list[Callable[[IO[bytes]], Any]] = []

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            file = stack.enter_context(self.path.open("rb"))
            if self.layers:
                fix = "The compressed file is damaged or cut short. Copy or pack it again."
                stack.enter_context(unreadable(self.name, fix))
            for layer in self.layers:
                file = stack.enter_context(layer(file))
            yield file

    def chunks(self, size: int = BLOCK_BYTES) -> Iterator[bytes]:
        with self.open() as file:
            while chunk := file.read(size):
                yield chunk

    def verify(self) -> None:
        for _ in self.chunks() if self.layers else ():
            pass

    def blocks(self, size: int = BLOCK_BYTES) -> Iterator[bytes]:
        """Whole lines of UTF-8. Bad bytes stay invalid, for the reader to name their row."""
        rest = b""
        for index, chunk in enumerate(self._recoded(size)):
            chunk = chunk if index else chunk.removeprefix(codecs.BOM_UTF8)
            end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
            if end:
                yield b"".join([rest, memoryview(chunk)[:end]])
            rest = chunk[end:] if end else rest + chunk
            if len(rest) > LONGEST_LINE:
                raise TableError(
                    f"{self.name} has a line of more than {LONGEST_LINE >> 20} MB. "
                    "Give each example a line of its own."
                )
        if rest:
            yield rest + b"\n"

    def _recoded(self, size: int) -> Iterator[bytes]:
        decoder = None
        try:
            for chunk in self.chunks(size):
                if self.encoding is None and not chunk.isascii():
                    self.encoding = self._encoding_of(chunk)
                if self.encoding in (None, "utf-8"):
                    yield chunk
                    continue
                decoder = decoder or codecs.getincrementaldecoder(self.encoding)("surrogateescape")
                yield decoder.decode(chunk).encode(errors="surrogatepass")
            if decoder:
                yield decoder.decode(b"", final=True).encode(errors="surrogatepass")
        except UnicodeError as error:
            raise TableError(f"{self.name} is not {self.encoding} text.", "encoding") from error

    def _encoding_of(self, chunk: bytes) -> str:
        """Numbers with a few words are too little for a detector to tell code pages apart."""
        text = chunk.decode(errors="replace")
        n_valid = len(text) - len(text.encode("ascii", "ignore")) - text.count("\ufffd")
        # A stray byte in UTF-8, or a character that the chunk's end cuts, makes no other encoding.
        is_cut = text[:-1].isascii() and len(chunk) >= BLOCK_BYTES
        if n_valid >= text.count("\ufffd") or is_cut:
            return "utf-8"
        if _OTHER_SCRIPT.search(chunk):
            self.verify()
            raise TableError(f"{self.name} is neither UTF-8 nor Windows-1252.", "encoding")
        line = next(line for line in chunk.splitlines() if not line.isascii())
        example = line.decode("cp1252", "replace")[:60]
        message = "%s is not UTF-8, and was read as Windows-1252, as in %r."
        log.warning(message, self.name, example, extra={"setting": "encoding"})
        return "cp1252"
