#!/usr/bin/env python3
"""Draws a floor of checkers twice: by OpenCV on the left, and antialiased on the right."""

import sys

import cv2
import numpy as np

from texwarp import cv

SIZE = 440, 280

checkers = (np.indices((64, 64)) // 16).sum(0) % 2 * 255
# From the picture to the floor. The horizon lies just above the first row.
floor = np.array([[120, -60, -26000], [30, 0, 60000], [0, 1, 4]], float)
flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
image = checkers.astype(np.uint8)

theirs = cv2.warpPerspective(image, floor, SIZE, flags=flags, borderMode=cv2.BORDER_WRAP)
ours = cv.warpPerspective(
    image, floor, SIZE, flags=flags, borderMode=cv.BORDER_WRAP, antialias=True
)
cv2.imwrite(sys.argv[1], np.hstack([theirs, np.full_like(ours[:, :8], 255), ours]))
