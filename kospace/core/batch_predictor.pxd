from kospace.core.gaps cimport GapScores
from kospace.core.window_encoder cimport WindowEncoder
from kospace.core.windows cimport WindowPlan
