"""Damaged LAZ files give their whole chunks, and a message that says what is left out."""
import itertools

import numpy as np

from support import DAMAGED, DONE, FAILED, Case, las, laz


def survey(count, point_format):
    """Has fields that change by small steps, as real ones do."""
    random = np.random.default_rng(1)
    return las.points(random.normal(0, 0.02, (count, 3)).cumsum(axis=0), point_format,
                      code=random.integers(1, 4, count), intensity=random.integers(100, 130, count),
                      gps_time=400000 + np.arange(count) / 1024,
                      rgb=random.integers(100, 120, (count, 3)) * 256)


class Damage:
    """Cases for any kind of chunked file. A subclass gives `point_format`, and five `chunks`."""

    def setUp(self):
        super().setUp()
        self.file = laz.File(survey(900, self.point_format), self.chunks)

    def assert_keeps(self, content, chunks):
        expected = np.concatenate([self.file.records[:0], *(self.file.points[i] for i in chunks)])
        return self.assert_records(self.write("bad.laz", content), expected,
                                   status=DAMAGED if chunks else FAILED)

    def test_a_missing_table(self):
        for stated in las.points_position(self.file.content), 0, -7, 2**62:
            with self.subTest(stated=stated):
                content = self.file.with_table_position(stated)[:self.file.table_position]
                self.assertIn("bad.laz", self.assert_keeps(content, range(5)))

    def test_a_damaged_table(self):
        for position in range(self.file.table_position, len(self.file.content) - 4):
            with self.subTest(position=position):
                self.assertIn("chunk table", self.assert_keeps(self.file.flipped(position), range(5)))

    def test_cut_at_many_lengths(self):
        starts, size = self.file.starts, len(self.file.content)
        near_edges = [edge + step for edge in starts for step in (-1, 0, 1)]
        for length in sorted({*near_edges, *range(0, size, size // 20), starts[0] - 8, starts[-1] + 9}):
            with self.subTest(length=length):
                whole = [i for i in range(5) if starts[i + 1] <= length]
                message = self.assert_keeps(self.file.content[:length], whole)
                self.assertIn("bad.laz", message)
                if whole:
                    kept = sum(len(self.file.points[i]) for i in whole)
                    self.assertRegex(message, f"(kept|recovered) {kept} ")

    def test_a_corrupt_chunk_is_named_and_left_out(self):
        content = self.file.flipped(self.file.starts[2] + 150)  # among the positions, which every job decodes
        self.assertRegex(self.assert_keeps(content, [0, 1, 3, 4]), "chunk 3 of 5 is corrupt")
        kept = len(self.file.records) - len(self.file.points[2])
        self.assertEqual(self.info("bad.laz", "--stats", status=DAMAGED)["points"], kept)
        self.assertIn("chunk 3", self.stippel("render", "bad.laz", "--size", "64x64", "--color", "rgb",
                                              "-o", "a.png", status=DAMAGED).stderr)

    def test_a_corrupt_byte_is_noticed_where_the_format_allows(self):
        """LAZ has no checksum, so damage passes unseen if it leaves a valid stream of other points.

        That always happens in a chunk's first point, which is not coded, and now and then where a model
        has not learnt anything yet. Encoding those points mostly gives the damaged file byte for byte.
        The rest are valid streams that an encoder would have spelt otherwise, and have to stay rare.
        """
        random = np.random.default_rng(2)
        starts, records = self.file.starts, self.file.records
        spelt_otherwise = []
        for chunk, trial in itertools.product(range(5), range(12)):
            first, end = starts[chunk] + records.itemsize, starts[chunk + 1]
            position = [first, first + 5, end - 5][trial] if trial < 3 else int(random.integers(first, end))
            with self.subTest(chunk=chunk, position=position):
                content = self.file.flipped(position, int(random.integers(1, 256)))
                result = self.records(self.write("bad.laz", content), status=(DONE, DAMAGED))
                if result.returncode == DAMAGED:
                    others = np.concatenate(self.file.points[:chunk] + self.file.points[chunk + 1:])
                    self.assertTrue(result.stdout == others.tobytes(), result.stderr)
                elif result.stdout != records.tobytes():
                    again = laz.File(np.frombuffer(result.stdout, records.dtype), self.chunks).content
                    if again[starts[0]:] != content[starts[0]:]:
                        spelt_otherwise.append(position)
        self.assertLessEqual(len(spelt_otherwise), 1, spelt_otherwise)


class Pointwise(Damage, Case):
    point_format, chunks = 3, 200


class Layered(Damage, Case):
    point_format, chunks = 7, 200


class LayeredAndVariable(Damage, Case):
    point_format, chunks = 7, [300, 100, 150, 250, 100]


class BeyondRecovery(Case):
    def test_variable_pointwise_chunks_need_their_table(self):
        file = laz.File(survey(300, 3), [100, 200])
        self.write("bad.laz", file.content[:file.table_position])
        self.assertIn("none of its 300 points", self.stippel("info", "bad.laz", status=FAILED).stderr)

    def test_a_cut_file_without_chunks_gives_no_points(self):
        self.write("bad.laz", laz.File(survey(300, 3), None).content[:-100])
        self.assertIn("bad.laz", self.stippel("info", "bad.laz", "--stats", status=FAILED).stderr)
        self.stippel("render", "bad.laz", "-o", "a.png", status=FAILED)
        self.assertNotIn("a.png", self.files())

    def test_a_claim_of_billions_of_points_ends(self):
        for chunks in None, 100:
            content = las.patched(laz.File(survey(300, 3), chunks).content, las.LEGACY_COUNT, "I", 2**32 - 1)
            self.assertIn("bad.laz",
                          self.records(self.write("bad.laz", content), status=(FAILED, DAMAGED)).stderr)


class WrongCount(Case):
    def test_a_layered_chunk_knows_its_own(self):
        records = survey(900, 7)
        for count in 850, 950:
            self.write("a.laz", las.patched(laz.File(records, 200).content, las.COUNT, "Q", count))
            self.assertIn(f"counts {count}", self.assert_records("a.laz", records, status=DAMAGED))
