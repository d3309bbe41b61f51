cimport cython
from kospace.core.hashing cimport SubstringLookup

@cython.final
cdef class WordListFeatureWriter:
    cdef SubstringLookup _words
    cdef unsigned int[:, ::1] _slots

    cdef int write_features(self, const unsigned int[::1] letters) except -1 nogil
