import io

import numpy as np
import pytest
from PIL import Image

from clusterviz.image import samples


@pytest.fixture(scope="session")
def photo():
    return samples.load("temple").preview(160)


@pytest.fixture(scope="session")
def sticker(photo):
    """The photograph with a clear left edge that fades in to opaque."""
    ramp = np.clip((np.arange(photo.width) - 20) * 6, 0, 255).astype(np.uint8)
    return Image.fromarray(np.dstack([np.asarray(photo), np.tile(ramp, (photo.height, 1))]))


@pytest.fixture(scope="session")
def as_file():
    def save(image, file_format="PNG", **settings):
        file = io.BytesIO()
        image.save(file, file_format, **settings)
        return file

    return save
