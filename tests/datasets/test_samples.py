import numpy as np
import pytest

from rbfgrow.datasets.samples import Samples


@pytest.mark.parametrize("y", [[1, 2], [[1, 2], [3, 4]]])
def test_round_trip(tmp_path, y):
    samples = Samples([[0.1], [1e-300]], y)
    samples.save(tmp_path / "new" / "set.npz")
    loaded = Samples.load(tmp_path / "new" / "set.npz")
    np.testing.assert_array_equal(loaded.X, samples.X, strict=True)
    np.testing.assert_array_equal(loaded.y, np.array(y, dtype=float), strict=True)
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["set.npz"]


def test_checksum_sees_values_and_shapes_but_not_memory_layout_or_the_sign_of_zero():
    X, y = np.array([[0.0, 1.0], [2.0, 3.0]]), np.array([4.0, 5.0])
    checksum = Samples(X, y).checksum()
    assert Samples(np.asfortranarray([[-0.0, 1], [2, 3]]), y).checksum() == checksum
    assert Samples(X, y[:, None]).checksum() != checksum
    assert Samples(X, np.nextafter(y, 9)).checksum() != checksum


def test_rows_must_match():
    with pytest.raises(ValueError, match=r"\(2, 1\) and \(3,\)"):
        Samples(np.zeros((2, 1)), np.zeros(3))
