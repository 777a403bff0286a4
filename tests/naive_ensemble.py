"""Scores rows by a predict-only ensemble file of format version 1, one set at a time."""

import io
import struct

import numpy as np

UNIT = 1 << 24


class Ensemble:
    """For models with integer labels, and no names, notes or class weights."""

    def __init__(self, data):
        self.file = io.BytesIO(data[24:])
        features, _, _, _, self.classes, _, type_length = self.take("IBBIIBQ")
        self.file.read(type_length + 16 * self.classes + 21)
        self.sources = [self.source() for _ in range(*self.take("I"))]
        count, size = self.take("II")
        self.views = [[self.take("I?i") for _ in range(size)] for _ in range(count)]
        self.file.read(8 * features)
        sharpness, rate, _ = self.take("dIB")
        self.logit_per_vote = sharpness * 2**32 / rate / 2**22
        self.tables = [self.table(2**size) for _ in range(count)]
        assert len(self.file.read()) == 4

    def take(self, layout):
        return struct.unpack("<" + layout, self.file.read(struct.calcsize("<" + layout)))

    def source(self):
        feature, raw, centre, unit, _ = self.take("I?ddi")
        line = None if raw else (*self.take("i"), np.float32(self.take("9f")), self.take("8f"))
        return feature, centre, unit, line

    def table(self, cells):
        used = int.from_bytes(self.file.read((cells + 7) // 8), "little")
        return {c: np.array(self.take(f"{self.classes}B")) for c in range(cells) if used >> c & 1}

    @staticmethod
    def value(row, feature, centre, unit, line):
        with np.errstate(over="ignore"):
            number = np.float32((np.float64(row[feature]) - centre) * unit)
        if line is None:
            if np.isnan(number):
                return -(2**31)
            magnitude = int(abs(number).view(np.int32))
            return -magnitude if number < 0 else magnitude
        if np.isnan(number):
            return -4 * UNIT
        lowest, knots, slopes = line
        rises = (np.clip(number, knots[:-1], knots[1:]) - knots[:-1]) * np.float32(slopes)
        return lowest + sum(map(int, rises))

    def scores(self, row):
        values = [self.value(row, *source) // 16 * 16 for source in self.sources]
        votes = np.zeros(self.classes)
        for view, table in zip(self.views, self.tables, strict=True):
            keys = [(-values[s] - 16 if flip else values[s]) + offset for s, flip, offset in view]
            order = sorted(range(len(view)), key=lambda i: (keys[i], i), reverse=True)
            for level in range(1, len(view)):
                votes += table.get(sum(1 << i for i in order[:level]), 0)
        return (votes - votes.mean()) * self.logit_per_vote
