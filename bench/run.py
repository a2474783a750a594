#!/usr/bin/env python3
"""Measures Heddle beside libgomp and libomp. docs/performance.md describes the method."""

import sys

from driver.main import main

sys.exit(main())
