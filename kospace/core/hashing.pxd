cimport cython

@cython.final
cdef class PerfectHashTable:
    cdef readonly object pilots, entries
    cdef const unsigned short[::1] _pilots, _entries_16
    cdef const unsigned int[::1] _entries_32
    cdef unsigned long long _bucket_divisor, _slot_divisor

    cdef int write_values(
        self, const unsigned long long[::1] keys, unsigned int missing_value, int[::1] values
    ) except -1 nogil

@cython.final
cdef class SubstringLookup:
    cdef readonly unsigned long long[::1] keys
    cdef readonly int[::1] values
    cdef PerfectHashTable _table
    cdef int _missing_value, _min_length, _max_length

    cdef int load_window(self, const unsigned int[::1] letters) except -1 nogil
