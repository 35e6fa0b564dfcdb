"""Families of frozen dataclasses that are stored as their kind and then their fields: ["log", "size"]."""

import functools
from dataclasses import MISSING, fields
from typing import Annotated, Any, ClassVar, Self, get_type_hints

from linreg.errors import DataError


class Tagged:
    """A family declares `kinds = {}`. Defining a member that has a `kind` enters it there."""

    kind: ClassVar[str]
    kinds: ClassVar[dict[str, Any]]
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            cls.kinds[cls.kind] = cls

    def stored(self) -> object:
        """Fields that are learned from the rows are left out until they have been."""
        written = [
            _adapter(self.kinds[self.kind], field.name).dump_python(getattr(self, field.name), mode="json")
            for field in fields(self)
        ]
        unlearned = all(getattr(self, field.name) == field.default for field in fields(self) if field.kw_only)
        given = sum(not field.kw_only for field in fields(self))
        return [self.kind, *(written[:given] if unlearned else written)]

    @classmethod
    def restored(cls, stored: object) -> Self:
        match stored:
            case [str(kind), *values] if kind in cls.kinds:
                member = cls.kinds[kind]
                names = [field.name for field in fields(member)]
                if sum(field.default is MISSING for field in fields(member)) <= len(values) <= len(names):
                    pairs = zip(names, values, strict=False)
                    return member(
                        **{name: _adapter(member, name).validate_python(value) for name, value in pairs}
                    )
        raise DataError(f"{stored!r:.80} is no {cls.__name__.lower()} that linreg knows.")

    @classmethod
    def __get_pydantic_core_schema__(cls, _: object, handler: Any) -> Any:
        from pydantic import PlainSerializer, PlainValidator

        def validate(value: object) -> Tagged:
            return value if isinstance(value, cls) else cls.restored(value)

        def serialise(value: object) -> object:
            return value.stored() if isinstance(value, Tagged) else value

        return handler.generate_schema(Annotated[Any, PlainValidator(validate), PlainSerializer(serialise)])


@functools.cache
def _adapter(member: type, name: str) -> Any:
    from pydantic import ConfigDict, TypeAdapter  # It would add a tenth to every `import linreg`.

    return TypeAdapter(get_type_hints(member)[name], config=ConfigDict(allow_inf_nan=False))
