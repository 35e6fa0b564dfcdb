"""Terms as a formula, such as log(wage) ~ education * gender + poly(experience, 2), and back."""

import difflib
from collections.abc import Callable, Sequence
from dataclasses import MISSING, dataclass, field, fields

from linreg import limits
from linreg.errors import DataError
from linreg.language.parser import parse
from linreg.language.syntax import (
    BINDING,
    Call,
    Constant,
    Mistake,
    Name,
    Node,
    constant_text,
    name_text,
    pointing,
)
from linreg.terms.absorbed import Absorbed
from linreg.terms.boolean import BooleanLevels
from linreg.terms.category import Category
from linreg.terms.interaction import Interaction
from linreg.terms.log import Log
from linreg.terms.plain import Feature, Plain
from linreg.terms.term import Term

_KINDS = {"poly": "polynomial", "c": "category", "factor": "category", "as.factor": "category", "ln": "log"}
_FORMS = [
    "log(size)",
    "poly(age, 2)",
    "category(zipcode)",
    "curve(size)",
    "location(lat, long)",
    "pooled(zipcode)",
]
_DERIVE_IT = "Derive a column for it, and use that."
_MOST_TERMS = 4_000


@dataclass(frozen=True)
class Formula:
    target: Feature
    features: tuple[Feature, ...]
    intercept: bool = True

    def __str__(self) -> str:
        pieces, rest = [], list(self.features)
        while rest:
            joined = rest[2] if len(rest) > 2 else None
            is_crossed = isinstance(joined, Interaction) and [joined.first, joined.second] == rest[:2]
            pieces.append(" * ".join(map(term_text, rest[:2])) if is_crossed else term_text(rest[0]))
            del rest[: 3 if is_crossed else 1]
        return f"{term_text(self.target)} ~ {' + '.join(pieces) or '1'}{'' if self.intercept else ' - 1'}"


def term_text(feature: Feature) -> str:
    if isinstance(feature, Interaction):
        return f"{term_text(feature.first)}:{term_text(feature.second)}"
    if not isinstance(feature, Term) or isinstance(feature, Plain):
        return name_text(str(feature))
    given = [getattr(feature, each.name) for each in fields(feature) if not each.kw_only]
    options = [
        option
        for option in given[len(feature.inputs) :]
        if option is not None and not isinstance(option, bool)
    ]
    arguments = [*(name_text(str(name)) for name in feature.inputs), *map(constant_text, options)]
    function = "poly" if feature.kind == "polynomial" else feature.kind
    is_pooled = isinstance(feature, Category) and feature.pooled
    return f"{'pooled' if is_pooled else function}({', '.join(arguments)})"


def term_label(term: Term) -> str:
    """For tables, where no name needs back ticks and no category needs saying so."""
    if len(term.factors) > 1:
        return ":".join(
            _short_label(factor) if factor.is_smooth else term_label(factor) for factor in term.factors
        )
    if term.is_smooth:
        return str(term)
    column = term.inputs[0]
    if isinstance(term, Plain | BooleanLevels | Category | Absorbed):
        return column
    return term_text(term).replace(name_text(column), column, 1)


def _short_label(term: Term) -> str:
    return term.inputs[0] if len(term.inputs) == 1 else term.kind


def parse_formula(text: str, own_name: Callable[[str], str] = str) -> Formula:
    """`own_name` may refuse a column, and the message then points at it."""
    tree = parse(text, limits.MAX_FORMULA_CHARACTERS)
    with pointing(text):
        if not (isinstance(tree, Call) and tree.function == "~"):
            raise Mistake(0, "A formula is the target, a ~ and the features, as in price ~ size + age.")
        left, right = tree.arguments
        reader = _Reader(text, own_name)
        # Operators left of the ~ are arithmetic in R, so they must not be expanded as terms.
        is_operation = isinstance(left, Call) and left.function in BINDING
        if is_operation or not isinstance(target := reader.read_factor(left), str | Log):
            raise Mistake(left.at, f"The target must be one column, or its log. {_DERIVE_IT}")
        features = tuple(product.to_feature() for product in reader.expand_terms(right))
        return Formula(target, features, reader.intercept)


@dataclass(frozen=True)
class _Product:
    """A term as a set of factors, so that a:b equals b:a, and a:a equals a."""

    factor_set: frozenset[Feature]
    factors: tuple[Feature, ...] = field(compare=False)  # In the order written.
    at: int = field(compare=False)

    @classmethod
    def from_factors(cls, factors: Sequence[Feature], at: int) -> _Product:
        return cls(frozenset(factors), tuple(dict.fromkeys(factors)), at)

    def to_feature(self) -> Feature:
        if len(self.factors) > 2:
            raise Mistake(self.at, "An interaction joins two terms. For three, derive the product of two.")
        return Interaction(*self.factors) if len(self.factors) == 2 else self.factors[0]


@dataclass
class _Reader:
    """Expands a formula's operators from left to right, as R's `terms.formula` does."""

    text: str
    own_name: Callable[[str], str]
    intercept: bool = True

    def expand_terms(self, node: Node, is_removed: bool = False) -> list[_Product]:
        """Return the distinct terms. `is_removed` is whether an odd number of minus signs apply to `node`."""
        terms = list(dict.fromkeys(self._expand_operator(node, is_removed)))
        _check_term_count(node, len(terms))
        return terms

    def _expand_operator(self, node: Node, is_removed: bool) -> list[_Product]:
        match node:
            case Constant(0 | 1):
                self.intercept = bool(node.value) != is_removed
                return []
            case Call("negative", (operand,)):
                self.expand_terms(operand, not is_removed)
                return []
            case Call("-", (left, right)):
                terms = self.expand_terms(left, is_removed)
                removed = set(self.expand_terms(right, not is_removed))
                return [term for term in terms if term not in removed]
            case Call("+", operands):
                return [term for operand in operands for term in self.expand_terms(operand, is_removed)]
            case Call("*" | ":", (left, right)):
                first, second = self.expand_terms(left, is_removed), self.expand_terms(right, is_removed)
                if not (first and second):
                    raise Mistake(node.at, f"Only columns can be multiplied in a formula. {_DERIVE_IT}")
                _check_term_count(node, len(first) * len(second))
                products = [
                    _Product.from_factors(one.factors + other.factors, node.at)
                    for one in first
                    for other in second
                ]
                return [*first, *second, *products] if node.function == "*" else products
        return [_Product.from_factors([self.read_factor(node)], node.at)]

    def read_factor(self, node: Node) -> Feature:
        match node:
            case Name():
                return self._resolve_column(node)
            case Call("^"):
                raise Mistake(
                    node.at, "A formula has no ^. For powers, write poly(age, 2); for an interaction, a * b."
                )
            case Call("in"):
                raise Mistake(node.at, "A formula has no %in%. For a within each level of b, write a:b.")
            case Call("c") if self.text[node.at] == "c":
                raise Mistake(node.at, "c() concatenates in R. For a category, write C() or category().")
            case Call("pooled", (Name() as column,)):
                return Category(self._resolve_column(column), pooled=True)
            case Call("location", (Name() as latitude, Name() as longitude, *arguments)):
                return _build_term(node, list(map(self._resolve_column, (latitude, longitude))), arguments)
            case Call("pooled" | "location"):
                raise Mistake(node.at, "Write it as pooled(zipcode) or location(lat, long).")
            case Call(function, (Name() as column, *arguments)) if function not in BINDING:
                return _build_term(node, [self._resolve_column(column)], arguments)
        raise Mistake(
            node.at,
            f"A formula joins columns with +, * and :, and does no sums. {_DERIVE_IT} For a square, write "
            "poly(age, 2).",
        )

    def _resolve_column(self, node: Name) -> str:
        try:
            return self.own_name(node.name)
        except DataError as error:
            raise Mistake(node.at, str(error)) from None


def _check_term_count(node: Node, count: int) -> None:
    if count > _MOST_TERMS:
        raise Mistake(node.at, f"This makes more than {_MOST_TERMS:,} terms.")


def _build_term(node: Call, columns: list[str], arguments: list[Node]) -> Term:
    """Construct the term that `node` calls. It takes one option at most, which its own class validates."""
    kind = _KINDS.get(node.function, node.function)
    if kind not in Term.kinds or kind in ("plain", "absorbed", "interaction"):
        near = difflib.get_close_matches(node.function, [form.partition("(")[0] for form in _FORMS], n=1)
        hint = f"Did you mean {near[0]}?" if near else _DERIVE_IT
        raise Mistake(node.at, f"A formula has {', '.join(_FORMS)}, and no {node.function[:40]}. {hint}")
    term_class = Term.kinds[kind]
    option = next((each for each in fields(term_class)[len(columns) :] if not each.kw_only), None)
    function = "C" if node.function == "c" else node.function
    if kind == "polynomial":
        arguments = [argument for argument in arguments if not _is_raw_true(argument)]
    values: list[object] = []
    for argument in arguments:
        name, value = _split_argument(argument)
        if option is None:
            raise Mistake(argument.at, f"{function}() takes a column and no other argument. {_DERIVE_IT}")
        if values or name not in (None, option.name):
            valid = "degree and raw=TRUE" if kind == "polynomial" else option.name
            raise Mistake(argument.at, f"{function}() takes only {valid} after its column.")
        constant = _read_constant(value, option.name)
        if isinstance(constant, bool) and kind != "category":
            raise Mistake(value.at, f"{option.name} must be a number, not {constant_text(constant)}.")
        values.append(
            constant_text(constant) if kind == "category" and not isinstance(constant, str) else constant
        )
    if option and option.default is MISSING and not values:
        raise Mistake(node.at, f"Write {function}() with a {option.name}, as in {function}(age, 2).")
    try:
        return term_class(*columns, *values)
    except DataError as error:
        raise Mistake(node.at, str(error)) from None


def _split_argument(node: Node) -> tuple[str | None, Node]:
    """Return an argument's name, or None if it is positional, and its value."""
    match node:
        case Call("==", (Name(name), value)):
            return name.lower(), value
    return None, node


def _is_raw_true(node: Node) -> bool:
    """Return whether this is R's raw=TRUE, which asks for the plain powers that poly() always gives."""
    return _split_argument(node) in (("raw", Constant(True)), ("raw", Name("T")))


def _read_constant(node: Node, option_name: str) -> float | str:
    """Return a literal's value, with a whole number as an int."""
    match node:
        case Constant(float(value)):
            return int(value) if value.is_integer() else value
        case Constant(value):
            return value
        case Call("negative", (Constant(float(value)),)):
            return _read_constant(Constant(-value), option_name)
    raise Mistake(node.at, f"{option_name} must be a number, or text in quotes.")
