"""What the arrays of the package hold."""

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.integer]
BoolArray = NDArray[np.bool_]
ExactArray = NDArray[np.object_]  # of fractions and balls
