from kospace.core.gap_rules cimport GapFlags
from kospace.core.gaps cimport Gaps
