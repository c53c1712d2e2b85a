"""Real data that scikit-learn ships, so that nothing is downloaded."""

from typing import Any

from boundkit.errors import unknown

NAMES = ("breast_cancer", "diabetes", "digits")


def load(name: str) -> tuple[Any, Any]:
    """The rows and the targets, as scikit-learn gives them."""
    if name not in NAMES:
        raise unknown("data set", name, NAMES)
    import sklearn.datasets

    X, y = getattr(sklearn.datasets, f"load_{name}")(return_X_y=True)
    return X, y
