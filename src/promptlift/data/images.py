"""Images among a row's inputs. One that is in a file is read again each time it is sent."""

import base64
import hashlib
import io
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from promptlift import paths
from promptlift.data.objects import is_a
from promptlift.errors import PromptliftError

MAX_IMAGE_BYTES = 20_000_000
SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".heic")
SIGNATURES = {
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF.{4}WEBP",
}
WEB = ("http://", "https://")


@dataclass(frozen=True, slots=True)
class Image:
    digest: str
    source: Path | bytes | str = field(repr=False)
    """A file, its bytes, or a URL."""
    detail: str | None = None

    def __str__(self) -> str:
        return f"[image {self.digest}]"

    def part(self) -> dict[str, Any]:
        """The image as one of OpenAI's content parts."""
        source = _read(self.source) if isinstance(self.source, Path) else self.source
        url = {"url": source if isinstance(source, str) else data_url(source)}
        return {
            "type": "image_url",
            "image_url": url | ({"detail": self.detail} if self.detail else {}),
        }


@dataclass(frozen=True)
class ImageReader:
    data_file: Path | None
    """Paths start from its folder, or from the working directory for rows in memory."""
    private: bool

    def read(self, value: Any, detail: str | None = None) -> Image:
        """From a path, a URL, bytes, or an image of Pillow's, DSPy's or Hugging Face's."""
        if is_a(value, "dspy", "Image"):
            value = value.url
        elif is_a(value, "PIL", "Image"):
            value = _encoded(value)
        elif isinstance(value, dict):
            value = value.get("bytes") or value.get("path")
        if isinstance(value, str) and value.startswith(WEB):
            return Image(_digest(value.encode()), value, detail)  # The model's server fetches it.
        if isinstance(value, bytes):
            data = value
        elif isinstance(value, str) and value.startswith("data:"):
            data = _decoded(value)
        else:
            value = self._file(value)
            data = _read(value)
        _check_size(len(data))
        _format(data)
        return Image(_digest(data), value, detail)

    def _file(self, name: Any) -> Path:
        uploads = (paths.home() / "uploads").resolve()
        if self.data_file and self.data_file.resolve().is_relative_to(uploads):
            raise PromptliftError(
                "an uploaded file cannot name an image by its path. Put each image in the file "
                "as a data URL, or use the command line."
            )
        folder = self.data_file.parent if self.data_file else Path()
        path = (folder / str(name).strip()).absolute()
        try:
            if path.is_file():
                return path
        except OSError:  # A name too long for a file is not that of an image either.
            pass
        raise PromptliftError(
            f"there is no image file {'at its path' if self.private else repr(str(name)[:200])}. "
            f"A path starts from {folder.absolute()}: correct it, or remove the row."
        )


def names_image(cell: Any) -> bool:
    """Whether a cell is text that may be an image's path or URL."""
    if isinstance(cell, Path):
        cell = str(cell)
    return isinstance(cell, str) and (
        cell.startswith("data:image/")
        or (cell.rstrip()[-5:].lower().endswith(SUFFIXES) and "\n" not in cell.strip())
    )


def is_image(cell: Any) -> bool:
    """Whether a cell is an image itself."""
    if isinstance(cell, dict):
        return cell.keys() == {"bytes", "path"}
    return isinstance(cell, bytes) or is_a(cell, "dspy", "Image") or is_a(cell, "PIL", "Image")


def with_image_parts(value: Any) -> Any:
    """Content or a conversation, with each Image in it as a content part."""
    if isinstance(value, list):
        return [with_image_parts(member) for member in value]
    if isinstance(value, dict) and "content" in value:
        return value | {"content": with_image_parts(value["content"])}
    return value.part() if isinstance(value, Image) else value


def holds_image(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(holds_image, value))
    return (
        holds_image(value.get("content")) if isinstance(value, dict) else isinstance(value, Image)
    )


def with_data_urls(record: dict[str, Any]) -> dict[str, Any]:
    """A Hugging Face record, with each image's bytes in a form that JSON can hold."""
    return record | {
        name: data_url(cell["bytes"])
        for name, cell in record.items()
        if isinstance(cell, dict) and is_image(cell) and _known_format(cell["bytes"] or b"")
    }


def data_url(data: bytes) -> str:
    return f"data:image/{_format(data)};base64,{base64.b64encode(data).decode()}"


def _known_format(data: bytes) -> str | None:
    return next((name for name, start in SIGNATURES.items() if re.match(start, data, re.S)), None)


def _format(data: bytes) -> str:
    if name := _known_format(data):
        return name
    raise PromptliftError("an image is not a PNG, JPEG, GIF or WebP. Save it as one of those.")


def _check_size(size: int) -> None:
    if size > MAX_IMAGE_BYTES:
        raise PromptliftError(
            f"an image is over the limit of {MAX_IMAGE_BYTES:,} bytes. Make it smaller."
        )


def _read(path: Path) -> bytes:
    try:
        _check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise PromptliftError(f"an image file cannot be read: {error.strerror}.") from None


def _decoded(url: str) -> bytes:
    try:
        return base64.b64decode(url.partition(";base64,")[2])
    except ValueError:
        raise PromptliftError("an image's data URL is not valid base64. Encode it again.") from None


def _encoded(image: Any) -> bytes:
    buffer = io.BytesIO()
    if image.format == "JPEG":  # As a PNG, a photograph would be many times the size.
        image.convert("RGB").save(buffer, "JPEG", quality=95)
    else:
        image.convert("RGBA" if image.has_transparency_data else "RGB").save(buffer, "PNG")
    return buffer.getvalue()


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()
