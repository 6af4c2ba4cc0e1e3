"""Stops `torch.compile` from tracing calls that use raw addresses. Each becomes one graph break."""

import functools
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from types import FrameType, FunctionType
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)


def outside_graphs(function: Function) -> Function:
    disabled: list[Callable[..., Any]] = []

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if "torch._dynamo.decorators" not in sys.modules:
            return function(*arguments, **keywords)
        if not disabled:
            disabled.append(sys.modules["torch"].compiler.disable(function))
        return disabled[0](*arguments, **keywords)

    return cast(Function, call)


def methods_outside_graphs(kind: Class) -> Class:
    for name, member in list(vars(kind).items()):
        is_public = not name.startswith("_") or name in ("__init__", "__call__")
        if is_public and isinstance(member, FunctionType):
            setattr(kind, name, outside_graphs(member))
    return kind


def warn_caller(message: str) -> None:
    """Issues a warning at the user's call: the first frame outside this package and Dynamo."""
    package, level = str(Path(__file__).parent), 1
    frame: FrameType | None = sys._getframe()
    while frame and (
        frame.f_code.co_filename.startswith(package) or "_dynamo" in frame.f_code.co_filename
    ):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)
