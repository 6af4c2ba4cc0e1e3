"""A pytest plugin that makes SciPy's tests call texwarp."""

import scipy.ndimage

import texwarp.ndimage


def pytest_collection_finish():
    # Not sooner: SciPy's decorators look its own functions up in a table.
    for name in texwarp.ndimage.__all__:
        setattr(scipy.ndimage, name, getattr(texwarp.ndimage, name))


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"texwarp ran on {texwarp.path()}")
