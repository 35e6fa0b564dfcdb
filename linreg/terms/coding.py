"""Which categorical factors keep all their levels, by the rules of R's `terms` and `model.matrix`."""

from collections.abc import Hashable
from dataclasses import replace

from linreg.errors import DataError
from linreg.terms.boolean import is_boolean
from linreg.terms.category import Category
from linreg.terms.formula import term_text
from linreg.terms.plain import Plain
from linreg.terms.term import Lesson, Term


def learn_terms(lesson: Lesson, intercept: bool) -> list[Term]:
    """Learn each term with its coding, and return them in the order given.

    Main effects are coded first. A factor of an interaction drops its baseline if the other factor is a
    main effect or occurs in an earlier interaction. Without an intercept, the first term that has a
    categorical factor takes the intercept's role and is exempt from that.
    """
    learned: dict[int, Term] = {}
    interacted: set[Hashable] = set()
    has_constant = intercept
    for index, term in sorted(enumerate(lesson.terms), key=lambda pair: len(pair[1].factors)):
        replaces_intercept = not has_constant and any(_is_categorical(each, lesson) for each in term.factors)
        has_constant = has_constant or replaces_intercept
        contrast_factors = []
        if len(term.factors) > 1 and not term.is_smooth:
            variables = list(map(_get_variable, term.factors))
            if not replaces_intercept:
                contrast_factors = [at for at in (0, 1) if variables[1 - at] in interacted]
            interacted.update(variables)
        learned[index] = term.learn(
            replace(lesson, needs_constant=replaces_intercept, contrast_factors=contrast_factors)
        )
    return [learned[index] for index in sorted(learned)]


def check_distinct_factors(term: Term) -> None:
    if len(set(map(_get_variable, term.factors))) < len(term.factors):
        raise DataError(
            f"{term_text(term)} is an interaction of a term with itself. Use the term alone or, for a "
            "square, a polynomial of degree 2."
        )


def _get_variable(factor: Term) -> Hashable:
    """Return a key that is equal for a column and for that column as a category, whatever its baseline."""
    return factor.column if isinstance(factor, Plain | Category) and not factor.is_smooth else factor


def _is_categorical(factor: Term, lesson: Lesson) -> bool:
    column = lesson.columns[factor.inputs[0]]
    return bool(column.levels) or (isinstance(factor, Plain) and is_boolean(column))
