"""The one exception that linreg raises for input it cannot use."""


class DataError(ValueError):
    """A refusal. The message says what is wrong, in which column or line, and what to do."""
