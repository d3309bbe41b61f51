# A hint to load `address` into the cache. Unlike a read, it does not wait for the data.
cdef extern from *:
    """
    #if defined(__GNUC__)
    #define prefetch(address) __builtin_prefetch(address)
    #else
    #define prefetch(address)
    #endif
    """
    void prefetch(const void *address) noexcept nogil
