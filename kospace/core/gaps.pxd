cimport cython

@cython.final
cdef class Gaps:
    cdef readonly str text
    cdef readonly bint may_combine, is_expanded
    cdef readonly Py_ssize_t line_count
    cdef Py_ssize_t[::1] start_view, line_end_view
    cdef unsigned int[::1] code_view
    cdef unsigned char[::1] space_view

    cpdef truncate_arrays(self, Py_ssize_t count)
    cdef bint is_inner_gap(self, Py_ssize_t gap)

cdef class GapScores:
    cdef readonly Gaps gaps
    cdef float[::1] probability_view, threshold_view
