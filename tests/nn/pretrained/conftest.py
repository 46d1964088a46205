from functools import cache

import pytest


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    """Gives the folder of a family's tiny random model."""
    from tiny_backbones import save_backbone

    return cache(lambda family: save_backbone(family, tmp_path_factory.mktemp(family)))
