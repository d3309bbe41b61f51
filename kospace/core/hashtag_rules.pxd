from kospace.core.gaps cimport Gaps, GapScores
