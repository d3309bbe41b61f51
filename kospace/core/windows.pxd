cimport cython

@cython.final
cdef class WindowPlan:
    cdef Py_ssize_t[::1] starts, sizes, boundaries

    cdef load_lines(self, Py_ssize_t[::1] line_ends, windowing)
