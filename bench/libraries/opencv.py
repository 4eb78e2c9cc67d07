"""The filters of `kernels/filters.c` in OpenCV. Each writes into arrays that it is given."""

from typing import Any

import cv2

from .native import Array, Repeat

NAME = "OpenCV"
EDGE = cv2.BORDER_REPLICATE
SQUARE = cv2.getStructuringElement(cv2.MORPH_RECT, (3, 3))
FILTERS: dict[str, Any] = {
    "box_blur": lambda x, y: cv2.blur(x, (3, 3), y, borderType=EDGE),
    "gaussian_blur": lambda x, y: cv2.GaussianBlur(x, (5, 5), 0, y, borderType=EDGE),
    "sobel": lambda x, y: cv2.Sobel(x, cv2.CV_16S, 1, 0, y, borderType=EDGE),
    "erode": lambda x, y: cv2.erode(x, SQUARE, y, borderType=EDGE),
    "threshold": lambda x, y: cv2.threshold(x, 100, 255, cv2.THRESH_BINARY, y),
    "grey": lambda x, y: cv2.cvtColor(x, cv2.COLOR_RGB2GRAY, y),
    "halve": lambda x, y: cv2.resize(x, y.shape[::-1], y, interpolation=cv2.INTER_AREA),
    "rotate": lambda x, y: cv2.rotate(x, cv2.ROTATE_90_CLOCKWISE, y),
    "split": lambda x, *planes: cv2.split(x, planes),
    "blend": lambda x, other, y: cv2.addWeighted(x, 77 / 256, other, 179 / 256, 0, y),
}


def prepare(name: str, threads: int, arrays: list[Array]) -> Repeat:
    cv2.setNumThreads(threads)
    run = FILTERS[name]
    return lambda count: [run(*arrays) for _ in range(count)]
