"""Sizes past which boundkit refuses at once. The manual's page on limits lists them."""

from boundkit.errors import LimitError

TEXT_LENGTH = 100_000  # characters in one value or formula
EXPRESSION_NODES = 2_000  # operations in one formula; knots of a spline
NUMBER_DIGITS = 1_000  # digits of a numerator or denominator, and the largest power of ten
LIST_LENGTH = 1_000_000  # values in a step sequence that is given as a list
LOSS_NODES = 300  # operations in the formula of a loss
LOSS_DEGREE = 50
DATA_BYTES = 2_000_000_000  # in a data file, unpacked
ROWS = 100_000_000
COLUMNS = 10_000_000
BOX_ENTRIES = 10_000_000  # of the gradients that are bounded on a box
MINIMISER_ENTRIES = 50_000_000  # rows times columns
SAMPLE_SIZE = 100_000_000
STEPS = 10_000_000_000  # in one run
RUNS = 100_000_000
BATCH = 1_000_000  # examples that one step draws
RUN_NUMBERS = 250_000_000  # numbers in the state of one run
TESTED_SAMPLES = 5_000  # on which a user's assumption is tested, where it must hold on every sample
SEPARATE_EXPECTATIONS = 2_000  # terms of a sum that is not linear in its expectations
SEPARATE_RANGES = 100_000  # values of an index that an inner range of iterates depends on
MINIMISER_COLUMNS = 4_000
EXACT_MINIMISER = 100_000  # terms times squared columns: with kinks or constraints, or where floats cannot tell
EXACT_WORK = 3_000_000  # units of some ten microseconds each
EXACT_STATES = 100_000  # distinct states at one step
DIGITS = 10_000  # of a value from `evaluate`
SWEEP_VALUES = 100_000_000  # values in the array that `evaluate` returns
SUM_TERMS = 20_000_000  # terms of a bound that have no closed form, in floats
CHECKED_TERMS = 100_000_000  # in the sums of a claim that is checked, beyond those that its run accounts for
PRECISE_TERMS = 100_000  # the same when digits are asked for
RATE_EXPONENT = 20  # a power that `rate` keeps exactly, such as a fixed t
CLOSED_FORM_NAMES = 3  # parameters that `tune` takes in closed form
CLOSED_FORM_NODES = 150  # operations in the part of the bound that depends on them
CLOSED_FORM_DEGREE = 6  # brackets that are multiplied there
RECOMPUTED_VALUES = 2_000  # places in an array where floats overflow, and balls take over
TABLE_VALUES = 5_000  # values in the grid of one table
FIGURE_RUNS = 10_000  # for each curve of a figure
PLOT_POINTS = 1_000  # on the line of a plot
STORED_BYTES = 100_000_000  # in a witness or a result file
AUDIT_SECONDS = 600  # of processor time, for one statement's check on data, or for its stored files
SETTLING_GRACE = 60  # the same with `settle`, beside twice its seconds
PROOF_SYMBOLS = 32  # parameters, indices and numbers such as qᵗ in one case of a general proof
PROOF_TERMS = 20_000  # in one of its coefficients
PROOF_DEGREE = 100
PROOF_FORMULAS = 20_000  # in its certificate
PROOF_CHOICES = 8  # coins in a step, cases within cases, and rows of a matrix whose minors are tested
CERTIFICATE_DIGITS = 20_000  # characters in one number of a certificate
MULTIPLIERS = 20_000  # in a certificate at one size
UNKNOWN_VECTORS = 600  # starts, minimisers and gradients in the tree of draws
SIZED_WORK = 100_000  # outcomes, terms, and n for each step, in writing that tree out


def require(what: str, size: float, limit: int) -> None:
    """Refuse a size that is past its limit."""
    if size > limit:
        shown = f"{int(size):,}" if size < 10**21 else "more than 10^21"
        raise LimitError(f"{what} is {shown}, and the limit is {limit:,}.")
