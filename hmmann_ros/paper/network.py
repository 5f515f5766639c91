"""The forward pass of `model.network`, in torch and over all steps at once, for training."""

import torch
from torch import Tensor


def hidden_units(units: Tensor, windows: Tensor) -> tuple[Tensor, Tensor]:
    """Unroll one network's H x (1 + S + H) units, from rest, over depth x T x (1 + S) inputs.

    Each of the T windows holds [1, values] for `depth` steps, oldest first. Returns the units'
    activity at each window's last step (T x H), and all that fed them there (T x (1 + S + H)).
    """
    hidden = windows.new_zeros(windows.shape[1], len(units))
    for values in windows:
        feed = torch.cat([values, hidden], dim=1)
        hidden = torch.cos(feed @ units.T)
    return hidden, feed


def change(readout: Tensor, inputs: Tensor, hidden: Tensor) -> Tensor:
    """T x d, from a d x (I + H) readout."""
    return torch.cat([inputs, hidden], dim=1) @ readout.T
