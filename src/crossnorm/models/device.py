"""Where local models run."""


def pick_device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"
