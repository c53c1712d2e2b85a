"""Real data that scikit-learn ships, so that nothing is downloaded."""

from boundkit.arithmetic.arrays import FloatArray
from boundkit.errors import unknown

NAMES = ("breast_cancer", "diabetes", "digits")


def load(name: str) -> tuple[FloatArray, FloatArray]:
    """The rows and the targets, as scikit-learn gives them."""
    if not isinstance(name, str) or name not in NAMES:
        raise unknown("data set", str(name), NAMES)
    import sklearn.datasets

    return getattr(sklearn.datasets, f"load_{name}")(return_X_y=True)
