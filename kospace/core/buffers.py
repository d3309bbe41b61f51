"""One-element arrays to repeat: `ZERO_INDEX * count` is a buffer of `count` zero indices.

On a short text, allocating a NumPy array and acquiring its view costs more than the loop over it.
"""

from array import array

ZERO_BYTE = array("B", [0])
ZERO_SHORT = array("H", [0])
ZERO_CODE = array("I", [0])
ZERO_INDEX = array("q", [0])
ZERO_FLOAT = array("f", [0])
