"""Two ways to find taught objects with OpenCV alone. Each gives (name, box, score) triples."""

import cv2
import numpy as np

from vision.detection import overlap


def _grey(path):
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


def _first_views(recognizer):
    """The peers get our cut-outs, so that finding the object in a teaching photo is no handicap."""
    for name in recognizer.names:
        view = recognizer.sketches(name)[0].view
        grey = cv2.resize(
            view.pixels.mean(axis=2).astype(np.uint8), None, fx=1 / view.zoom, fy=1 / view.zoom
        )
        yield name, grey, cv2.resize(view.mask.view(np.uint8), grey.shape[::-1])


def _box(points):
    return (*points.min(axis=0).tolist(), *points.max(axis=0).tolist())


class Orb:
    """One pass: up to 2,000 features, then a match and a RANSAC fit for each object."""

    def __init__(self, recognizer, corner_threshold):
        self.orb = cv2.ORB_create(2000, fastThreshold=corner_threshold)
        self.matcher = cv2.BFMatcher(cv2.NORM_HAMMING)
        self.objects = []
        for name, grey, mask in _first_views(recognizer):
            grey, mask = np.pad(grey, 40, "edge"), np.pad(mask, 40)
            keys, descriptors = self.orb.detectAndCompute(grey, None)
            outline = cv2.convexHull(cv2.findNonZero(mask)).reshape(-1, 2).astype(np.float32)
            if descriptors is not None:
                self.objects.append((name, cv2.KeyPoint_convert(keys), descriptors, outline))

    def detect(self, path):
        keys, descriptors = self.orb.detectAndCompute(_grey(path), None)
        if len(keys) < 2:
            return []
        places, found = cv2.KeyPoint_convert(keys), []
        for name, own_places, own_descriptors, outline in self.objects:
            pairs = self.matcher.knnMatch(own_descriptors, descriptors, k=2)
            good = [best for best, next_best in pairs if best.distance < 0.9 * next_best.distance]
            if len(good) < 3:
                continue
            sources = own_places[[match.queryIdx for match in good]]
            move, inliers = cv2.estimateAffinePartial2D(
                sources, places[[match.trainIdx for match in good]]
            )
            if move is not None:
                found.append((name, _box(outline @ move[:, :2].T + move[:, 2]), int(inliers.sum())))
        return found


class RotatedTemplates:
    """matchTemplate of outlines on a map of edges, every 10 degrees and on both faces."""

    def __init__(self, recognizer):
        views = list(_first_views(recognizer))
        self.zoom = min(1, 25 / min(np.sqrt(mask.sum()) for _, _, mask in views))
        self.templates = []
        for name, _, mask in views:
            contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
            outline = np.concatenate(contours)[:, 0] @ [1, 1j] * self.zoom
            for turn in np.exp(2j * np.pi * np.arange(36) / 36):
                for points in (outline * turn, outline.conj() * turn):
                    x, y = (
                        np.rint(axis - axis.min()).astype(int)
                        for axis in (points.real, points.imag)
                    )
                    template = np.zeros((y.max() + 1, x.max() + 1), np.float32)
                    np.add.at(template, (y, x), 1 / len(points))
                    self.templates.append((name, template))

    def detect(self, path):
        grey = cv2.resize(
            _grey(path), None, fx=self.zoom, fy=self.zoom, interpolation=cv2.INTER_AREA
        )
        edges = cv2.Canny(cv2.GaussianBlur(grey, (0, 0), 0.8), 40, 100)
        nearness = np.exp(-(cv2.distanceTransform(~edges, cv2.DIST_L2, 3) ** 2) / 3)
        nearness -= 0.5 * cv2.blur(nearness, (21, 21))
        peaks = []
        for name, template in self.templates:
            scores = cv2.matchTemplate(nearness, template, cv2.TM_CCORR)
            height, width = template.shape
            for y, x in np.argwhere(
                (scores > 0.3) & (scores == cv2.dilate(scores, np.ones((9, 9))))
            ):
                box = np.array([x, y, x + width, y + height]) / self.zoom
                peaks.append((name, box.tolist(), float(scores[y, x])))
        found = []
        for peak in sorted(peaks, key=lambda peak: -peak[2])[:2000]:
            if all(overlap(peak[1], box) < 0.35 for _, box, _ in found):
                found.append(peak)
        return found
