"""Your softmax from lesson 20 as the PyTorch operator course::softmax."""

from typing import Any

import torch
from torch import Tensor

import bridge

library = bridge.load("earlier")


# TODO: step 5. Define the operator `softmax` on library.softmax_rows, its fake, and its gradient.
