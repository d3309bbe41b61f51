cimport cython
from kospace.core.lattice cimport Lattice
from kospace.core.lexicon_features cimport LexiconFeatureWriter
from kospace.core.ngram_features cimport NgramHasher
from kospace.core.word_list_features cimport WordListFeatureWriter

@cython.final
cdef class WindowEncoder:
    cdef Py_ssize_t[:, ::1] rows
    cdef unsigned char[::1] dense_features
    cdef Py_ssize_t column_count, dense_feature_count
    cdef Lattice lattice
    cdef NgramHasher _hasher
    cdef LexiconFeatureWriter _lexicon_writer
    cdef WordListFeatureWriter _word_list_writer
    cdef const unsigned int[::1] _character_map
    cdef unsigned int[::1] _letters

    cdef bint encode_window(
        self,
        const unsigned int[::1] code_points,
        const unsigned char[::1] input_spaces,
        bint is_hashtag,
        bint skips_decisive,
    ) except -1 nogil
