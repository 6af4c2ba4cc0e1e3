"""The manual's tutorial that needs PyTorch."""

import pytest
from test_manual import follow_tutorial


@pytest.mark.usefixtures("in_a_folder")
def test_the_pytorch_tutorial_recovers_its_angle(capsys):
    pytest.importorskip("torch")
    names = follow_tutorial("start-pytorch.md", capsys)
    assert names["angle"].item() == pytest.approx(25, abs=0.005)
