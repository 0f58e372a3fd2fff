"""What the hints of an element's function or method say that it takes and gives."""

import inspect
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import MISSING, dataclass
from typing import Any, Literal, get_type_hints

from ._arrays import ArrayType
from ._declarations import Group, Input, Output
from ._hints import DescriptionError, Hint, Member


def _all_are(base: type, hint: Hint) -> bool:
    return all(isinstance(choice, type) and issubclass(choice, base) for choice in hint.choices)


def _is_mask(hint: Hint) -> bool:
    array = ArrayType.of(hint)
    return array is not None and array.items == "boolean"


@dataclass(frozen=True)
class Result:
    form: Literal["verdict", "mask", "masked", "one", "optional", "many"]
    outputs: tuple[type[Output], ...] = ()

    @classmethod
    def of(cls, hint: Hint) -> "Result":
        if hint.type is bool or _is_mask(hint):
            return cls("verdict" if hint.type is bool else "mask")
        if _all_are(Output, hint):
            return cls("optional" if hint.nullable else "one", hint.choices)
        if hint.origin in (Iterator, Iterable, Generator, Sequence, list) and _all_are(Output, hint.item):
            return cls("many", hint.item.choices)
        parts = [Hint.of(argument) for argument in hint.arguments]
        if hint.origin is tuple and len(parts) == 2 and _is_mask(parts[0]) and _all_are(Output, parts[1]):
            return cls("masked", parts[1].choices)
        kinds = "bool, None, subclasses of `Output`, or an Iterator of those"
        raise DescriptionError(f"it cannot return `{hint}`; return {kinds}")

    @property
    def emits(self) -> str:
        return "any" if self.form == "many" else "one" if (self.form, len(self.outputs)) == ("one", 1) else "atMostOne"


@dataclass(frozen=True)
class Signature:
    arguments: list[Hint]
    keywords: list[Member]
    result: Result

    @classmethod
    def of(cls, function: Callable[..., Any], *, is_method: bool) -> "Signature":
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            raise DescriptionError(f"`{function.__name__}` must not be async")
        hints = get_type_hints(function, include_extras=True)
        declared = list(inspect.signature(function).parameters.values())[is_method:]
        if missing := [name for name in [*(it.name for it in declared), "return"] if name not in hints]:
            raise DescriptionError(f"`{function.__name__}` needs a type hint for `{missing[0]}`")
        arguments = [Hint.of(hints[it.name]) for it in declared if it.kind is not it.KEYWORD_ONLY]
        keywords = [
            Member(it.name, Hint.of(hints[it.name]), MISSING if it.default is it.empty else it.default)
            for it in declared
            if it.kind is it.KEYWORD_ONLY
        ]
        if is_method and keywords:
            raise DescriptionError(f"make `{keywords[0].name}` a field of the class, since those are its parameters")
        return cls(arguments, keywords, Result.of(Hint.of(hints["return"])))

    def inputs(self) -> tuple[type[Input], ...]:
        first, *rest = self.arguments or [Hint.of(None)]
        if first.nullable or not _all_are(Input, first):
            raise DescriptionError("its first argument must be a subclass of `Input`, or a union of several")
        if [it.origin for it in rest] not in ([], [Group]):
            raise DescriptionError("only a `Group[...]` may follow its first argument; put parameters after a `*`")
        return first.choices

    def state(self) -> Hint | None:
        """What its `Group` holds, if it takes one."""
        return next((it.item for it in self.arguments if it.origin is Group), None)
