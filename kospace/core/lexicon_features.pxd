cimport cython
from kospace.core.hashing cimport PerfectHashTable
from kospace.core.lattice cimport Lattice

@cython.final
cdef class LexiconFeatureWriter:
    cdef Lattice _lattice
    cdef PerfectHashTable _pairs
    cdef Py_ssize_t[:, :] _rows
    cdef unsigned char[:, ::1] _dense_features
    cdef unsigned long long[::1] _context_keys, _pair_keys
    cdef int[::1] _pair_values

    cdef int write_features(self, bint is_hashtag) except -1 nogil
    cdef void _add_case_rows(self, bint is_hashtag) noexcept nogil
    cdef void _write_quotes(self) noexcept nogil
    cdef void _write_words(self, int gap) noexcept nogil
    cdef void _write_word(self, int gap, int context_index, int boundary, int role) noexcept nogil
    cdef void _write_feature(self, int gap, int feature, int value) noexcept nogil
