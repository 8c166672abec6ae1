"""Files in requests, which may be `bytes` although JSON holds only text."""

import base64
from collections.abc import Mapping

from ._errors import InvalidError

# The fields that hold files by their paths. Each has a twin for Base64.
FILE_SETS = ("before_files", "write")
# The fields that hold one file of text.
DOCUMENTS = ("before_snapshot", "plan", "rules")
BINARY = (bytes, bytearray, memoryview)


def as_text(request: Mapping[str, object]) -> dict[str, object]:
    """`request` with the same meaning, and no `bytes` where it holds files."""
    fields = dict(request)
    for field in FILE_SETS:
        files, twin = fields.get(field), fields.get(f"{field}_base64", {})
        if isinstance(files, Mapping) and isinstance(twin, Mapping):
            fields[field] = {path: content for path, content in files.items() if not isinstance(content, BINARY)}
            binary = {path: base64.b64encode(data).decode() for path, data in files.items() if isinstance(data, BINARY)}
            fields[f"{field}_base64"] = {**twin, **binary}
    for field in DOCUMENTS:
        if isinstance(document := fields.get(field), BINARY):
            try:
                fields[field] = str(document, "utf-8")
            except UnicodeDecodeError as error:
                raise InvalidError(f"`{field}` is not UTF-8 text: {error}") from None
    return fields
