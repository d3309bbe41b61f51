cimport cython
from kospace.core.gaps cimport Gaps, GapScores

@cython.final
cdef class GapFlags:
    cdef unsigned short[::1] view

    cpdef mark_spans(self, Gaps gaps, list spans, int bits)
