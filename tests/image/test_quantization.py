import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from clusterviz import InputError
from clusterviz.image import error_curve, quantize, strip
from clusterviz.kernels.color_cuts import cut_centers
from clusterviz.kernels.colors import coordinates, histogram

pytestmark = pytest.mark.filterwarnings("error")

METHODS = ["kmeans", "meanshift"]


def stripes(*colors, noise=0):
    """Upright stripes, 30 pixels wide and 40 high."""
    pixels = np.tile(np.repeat(colors, 30, axis=0), (40, 1, 1))
    return Image.fromarray(
        np.random.default_rng(0).normal(pixels, noise).round().clip(0, 255).astype(np.uint8)
    )


@pytest.mark.parametrize("k", [2, 5, 64, 256])
def test_each_pixel_gets_its_nearest_colour_and_shares_fall(k, photo):
    result = quantize(photo, k)
    distances = cdist(np.reshape(photo, (-1, 3)), result.palette)
    assert result.palette.shape == (k, 3)
    assert np.allclose(distances[np.arange(len(distances)), result.labels.ravel()], distances.min(axis=1))
    assert np.allclose(result.shares, np.bincount(result.labels.ravel()) / result.labels.size)
    assert (np.diff(result.shares) <= 0).all()


@pytest.mark.parametrize("k", [5, 32])
def test_the_error_matches_that_of_scikit_learn_on_all_pixels(k, photo):
    pixels = np.reshape(photo, (-1, 3)).astype(float)
    inertia = KMeans(k, n_init=2, random_state=0).fit(pixels).inertia_
    assert quantize(photo, k).psnr > 10 * np.log10(255**2 * pixels.size / inertia) - 0.1


@pytest.mark.parametrize("settings", [{}, {"dither": True}, {"space": "oklab"}, {"method": "meanshift"}])
@pytest.mark.parametrize("channels", [3, 4])
def test_an_image_with_few_colours_is_unchanged(channels, settings):
    pixels = np.random.default_rng(0).integers(1, 4, (30, 30, channels), dtype=np.uint8)
    result = quantize(Image.fromarray(pixels), 81, **settings)
    assert np.array_equal(result.palette[result.labels], pixels)
    assert result.psnr == np.inf
    assert "unchanged" in result.notes[-1]


def test_one_odd_pixel_in_a_large_image_survives():
    image = Image.new("RGB", (1500, 1000), "white")
    image.putpixel((777, 333), (255, 0, 0))
    assert quantize(image).hex == ["#ffffff", "#ff0000"]


def test_a_large_image_is_sampled_and_says_so(photo):
    result = quantize(photo.resize((1500, 1000)))
    assert "sample of" in result.notes[0]
    assert cdist(result.palette, quantize(photo).palette).min(axis=1).max() < 10


@pytest.mark.parametrize("color", [(1, 2, 3, 255), (0, 0, 0, 0)])
@pytest.mark.parametrize(
    "settings",
    [{}, {"position": 1}, {"method": "meanshift", "position": 1}, {"method": "meanshift", "bandwidth": 9}],
)
def test_one_pixel(color, settings):
    assert (
        quantize(Image.new("RGBA", (1, 1), color), **settings).image.convert("RGBA").getpixel((0, 0)) == color
    )


@pytest.mark.parametrize("settings", [{}, {"dither": True}, {"position": 1}])
@pytest.mark.parametrize(("k", "entries"), [(8, 9), (256, 256)])
def test_clear_pixels_share_one_extra_entry_and_soft_edges_stay_soft(k, entries, settings, sticker):
    result = quantize(sticker, k, **settings)
    before, after = np.asarray(sticker)[..., 3], result.palette[result.labels, 3]
    assert len(result.palette) == entries
    assert np.array_equal(after == 0, before == 0)
    assert ((after > 0) & (after < 200)).any()


def test_the_colour_under_clear_pixels_takes_no_part(sticker):
    repainted = np.array(sticker)
    repainted[repainted[..., 3] == 0] = 255, 0, 255, 0
    assert quantize(Image.fromarray(repainted)).png == quantize(sticker).png


def test_dithering_keeps_the_local_mean_of_a_ramp():
    ramp = np.tile(np.arange(256, dtype=np.uint8), (64, 1))

    def worst_gap(dither):
        greys = np.asarray(quantize(Image.fromarray(ramp), 4, dither=dither).image.convert("L"), float)
        return np.abs((greys - ramp)[:, 40:216].reshape(64, -1, 4).mean(axis=(0, 2))).max()

    assert worst_gap(True) < 3 < 25 < worst_gap(False)


def test_oklab_has_its_published_values():
    points = coordinates(np.array([[255, 255, 255], [255, 0, 0], [0, 0, 255]]), perceptual=True)
    expected = [[1, 0, 0], [0.62796, 0.22486, 0.12585], [0.45201, -0.03246, -0.31153]]
    assert np.allclose(points[:, :3] / (255 * 3**0.5) + [0.5, 0, 0], expected, atol=1e-4)


def test_the_histogram_counts_as_numpy_does(photo):
    pixels = np.reshape(photo, (-1, 3))
    expected = np.unique(pixels >> 3, axis=0, return_counts=True)[1]
    colors, counts = histogram(pixels, 9, len(expected))
    assert sorted(counts) == sorted(expected)
    assert np.allclose(counts @ colors[:, :3], pixels.sum(axis=0))
    assert histogram(pixels, 9, len(expected) - 1) is None


def test_cuts_fall_in_the_gaps():
    points = np.outer([0, 2, 50, 54, 200], [1, -1, 0, 0]).astype(float)
    assert sorted(cut_centers(points, np.array([1, 1, 3, 1, 1.0]), 3)[:, 0]) == [1, 51, 200]


@pytest.mark.parametrize("space", ["rgb", "oklab"])
@pytest.mark.parametrize(
    "settings",
    [{"colors": 3}, {"colors": 3, "method": "meanshift"}, {"method": "meanshift", "bandwidth": 40}],
)
def test_three_noisy_colours_are_found(settings, space):
    colors = (200, 40, 40), (40, 200, 40), (60, 60, 220)
    result = quantize(stripes(*colors, noise=5), space=space, **settings)
    assert len(result.palette) == 3
    assert np.abs(result.palette[result.labels] - np.asarray(stripes(*colors), int)).max() <= 1


@pytest.mark.parametrize("method", METHODS)
def test_position_parts_two_regions_of_one_colour(method):
    image = stripes((220, 30, 30), (30, 30, 220), (220, 30, 30), noise=3)
    labels = quantize(image, 3, method=method, position=1).labels
    assert sorted(np.unique(stripe).tolist() for stripe in np.hsplit(labels, 3)) == [[0], [1], [2]]


@pytest.mark.parametrize("method", METHODS)
def test_a_seed_repeats_its_result(method, photo):
    assert quantize(photo, method=method, seed=3).png == quantize(photo, method=method, seed=3).png


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"colors": 1}, "at least 2 and at most 256"),
        ({"colors": 257}, "at least 2 and at most 256"),
        ({"space": "hsv"}, "rgb or oklab"),
        ({"bandwidth": 20}, "setting of mean shift"),
        ({"dither": True, "position": 1}, "Turn dither off"),
    ],
)
def test_bad_settings_are_refused(settings, message, photo):
    with pytest.raises(InputError, match=message):
        quantize(photo, **settings)


def test_the_curve_holds_the_real_errors_and_sizes(photo):
    curve, results = error_curve(photo, [16, 2]), [quantize(photo, k) for k in (2, 16)]
    assert (curve.ks, curve.notes) == ((2, 16), ())
    assert list(zip(curve.psnr, curve.sizes, strict=True)) == [(r.psnr, len(r.png)) for r in results]


def test_the_curve_of_a_large_picture_says_that_it_is_of_a_copy(photo, as_file):
    large = photo.resize((1200, 800))
    curve = error_curve(as_file(large, "BMP"), [4])
    assert "reduced" in curve.notes[0]
    assert curve.file_size is None
    assert curve.psnr[0] == pytest.approx(quantize(large, 4).psnr, abs=0.1)


def test_the_strip_has_a_thumbnail_for_each_k(photo):
    thumbnails = strip(photo, [2, 7], max_side=50)
    assert {k: (image.width, len(image.getcolors())) for k, image in thumbnails.items()} == {
        2: (50, 2),
        7: (50, 7),
    }
