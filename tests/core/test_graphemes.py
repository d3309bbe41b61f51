from kospace.core.gaps import read_gaps
from kospace.core.graphemes import MAY_COMBINE


def test_read_gaps_detects_the_code_points_that_may_combine():
    for code_point in [*range(0x3200), *range(0x9F00, 0x10100, 7), 0xD7A3, 0xD7A4, 0x10FFFF]:
        gaps = read_gaps(f"a{chr(code_point)}")
        assert gaps.is_expanded or gaps.may_combine == bool(MAY_COMBINE.search(gaps.text))
