"""What a library object is made of, kept to tell whether it must be made again."""

import numpy as np

import sinew


def is_same(a: object, b: object) -> bool:
    if isinstance(a, sinew.Geometry) and isinstance(b, sinew.Geometry):
        return is_same(vars(a), vars(b))
    if isinstance(a, dict) and isinstance(b, dict):
        return list(a) == list(b) and is_same(list(a.values()), list(b.values()))
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(is_same, a, b))
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return np.array_equal(a, b)
    return type(a) is type(b) and a == b
