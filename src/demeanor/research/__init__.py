"""The papers' experiments, emotion corpora, and building the shipped weights."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["emotions", "manifold"])
