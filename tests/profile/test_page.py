"""The page in a real browser. `make test-page` installs Chromium and runs this."""

import html
import json
import re
import shutil
from typing import Any

from profiles import SOURCES, ProfileTest, compiled, driver

AWKWARD_NAME = "<img src=x onerror=alert(1)>.so"


class Page(ProfileTest):
    def setUp(self) -> None:
        super().setUp()
        self.assertTrue(shutil.which("chromium"), "chromium is not installed")
        shutil.copy(compiled("g++", "-shared", "-fPIC", "names.cpp"), self.folder / AWKWARD_NAME)
        script = '"$0" run 10 && "$0" open "./$1"'
        self.profile("--html", "page.html", "sh", "-c", script, driver(), AWKWARD_NAME)

    def use_page(self, width: int) -> dict[str, Any]:
        """What programs/use_page.js saw, as it clicked and typed."""
        page = (self.folder / "page.html").read_text()
        user = (SOURCES / "use_page.js").read_text()
        (self.folder / "used.html").write_text(f"{page}<script>{user}</script>")
        options = ("--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom")
        place = (f"--user-data-dir={self.folder}/browser", f"--window-size={width},900")
        result = self.attempt("chromium", *options, *place, (self.folder / "used.html").as_uri())
        seen = re.search('<output id="seen">(.*?)</output>', result.stdout)
        assert seen, result.stderr
        return dict(json.loads(html.unescape(seen[1])))

    def test_page_fits_sorts_and_filters(self) -> None:
        for width in (1400, 800):
            with self.subTest(width):
                seen = self.use_page(width)
                self.assertEqual(seen["width"], width)
                self.assertEqual(seen["overflowing"], [])
                self.assertEqual(seen["overflowingWithWholeNames"], [])
                self.assertGreater(seen["longestName"], 1100)
                self.assertLess(seen["tallestRow"], 64)
                self.assertEqual(seen["images"], 0)
                self.assertTrue(seen["isTimelineDrawn"])

                calls = seen["callsAfterOneClick"]
                self.assertEqual((calls[0], calls), (3, sorted(calls, reverse=True)))
                self.assertEqual(seen["callsAfterTwoClicks"], sorted(calls))
                self.assertEqual(seen["names"], sorted(seen["names"], key=str.lower))
                self.assertEqual(len(seen["filtered"]["TWICE"]), 2)
                self.assertEqual(len(seen["filtered"]["<img parallel_for"]), 2)
                self.assertEqual(seen["filtered"]["critical"], ["parallel", "critical"])
                self.assertEqual(seen["filtered"]["absent"], [])
