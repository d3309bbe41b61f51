"""Names for the array types that pass between modules."""

import numpy as np
from numpy.typing import NDArray

type Bytes = NDArray[np.uint8]
type Codes = NDArray[np.uint32]
type Flags = NDArray[np.bool_]
type Floats = NDArray[np.float32]
type Indices = NDArray[np.intp]
type InputSpaces = Flags | Bytes  # nonzero where the input has whitespace
type Integers = NDArray[np.int32]
type Keys = NDArray[np.uint64]
