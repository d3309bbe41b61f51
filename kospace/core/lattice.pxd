cimport cython
from kospace.core.hashing cimport SubstringLookup

@cython.final
cdef class Lattice:
    cdef readonly int size
    cdef readonly unsigned int[::1] letters
    cdef readonly unsigned char[::1] kinds
    cdef readonly SubstringLookup words
    cdef readonly int[::1] costs, margins
    cdef readonly int[:, :, ::1] best_words
    cdef const unsigned char[:, ::1] _spelling
    cdef int[::1] _symbols, _rewards, _first_words, _prefix_costs, _suffix_costs
    cdef long long[:, ::1] _best_paths

    cpdef int load_window(
        self, const unsigned int[::1] code_points, const unsigned char[::1] input_spaces
    ) except -1 nogil
    cdef bint is_decisive(self) except -1 nogil
    cdef int estimate_probabilities(self, float[::1] probabilities) except -1 nogil
    cdef void _search_forward(self) noexcept nogil
    cdef void _search_backward(self) noexcept nogil
    cdef void _unpack_best_paths(self) noexcept nogil
