import pytest

from tests.inputs.builders import put_images


@pytest.fixture
def folder(tmp_path):
    """A folder with a.png, b.png and c.png."""
    put_images(tmp_path, "a.png", "b.png", "c.png")
    return tmp_path
