cimport cython

@cython.final
cdef class NgramHasher:
    cdef const Py_ssize_t[:, ::1] _ngrams
    cdef const unsigned long long[:, ::1] _multipliers
    cdef const Py_ssize_t[::1] first_rows

    cdef int write_rows(
        self,
        const unsigned int[::1] letters,
        const unsigned char[::1] input_spaces,
        Py_ssize_t[:, ::1] rows,
    ) except -1 nogil
