"""The stored form of the classes that can be pickled.

A pickle holds a reference to `restore`, the format's version, the class's public name and its
constructor's arguments. So classes may move between modules, but this module and `restore` must
keep their names.
"""

import dataclasses
from typing import Any

from ._errors import UnsupportedError

VERSION = 1
BY_NAME: dict[str, Any] = {}


def restore(version: int, name: str, arguments: dict[str, Any], subclass: Any = None) -> Any:
    if version > VERSION:
        raise UnsupportedError(
            f"this {name} was pickled in format {version}, by a later texwarp; "
            f"this one reads up to format {VERSION}"
        )
    public = BY_NAME[name]
    restored = object.__new__(subclass or public)
    public.__init__(restored, **arguments)
    return restored


class Pickled:
    __slots__ = ()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__module__.startswith("texwarp."):
            BY_NAME[cls.__name__] = cls

    def _arguments(self) -> dict[str, Any]:
        """The constructor's arguments. By default they are the fields of a dataclass."""
        instance: Any = self
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(instance)}

    def __reduce__(self) -> tuple[Any, ...]:
        public = next(kind for kind in type(self).__mro__ if kind.__module__.startswith("texwarp."))
        stored = VERSION, public.__name__, self._arguments()
        if type(self) is public:
            return restore, stored
        # A user's subclass keeps the attributes that it added.
        ours = getattr(restore(*stored), "__dict__", {})
        added = {k: v for k, v in getattr(self, "__dict__", {}).items() if k not in ours}
        return restore, (*stored, type(self)), added
