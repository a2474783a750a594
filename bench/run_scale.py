#!/usr/bin/env python3
"""Runs Heddle, libgomp and libomp on a modelled machine. docs/scaling.md describes the model."""

import sys

from scale.main import main

sys.exit(main())
